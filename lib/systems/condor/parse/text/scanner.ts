import { decodeText } from "../../../../parse/text.ts";
import { HELD } from "../../model/codes.ts";
import type { CondorEvent } from "../../model/events.ts";
import { machineOfHost, machineOfSlot, scheddOfHost, usableName, usableReason } from "../attributes.ts";
import { readNote } from "../classad/event.ts";
import type { Heading } from "../log-event.ts";
import { COMPILED_SCANNER } from "../scanner/compiled.ts";
import * as layout from "../scanner/layout.ts";
import { attach, type ScanListener } from "../scanner/platform.ts";
import { scan } from "../scanner/scan.ts";

/** Positions count from the start of the bytes scanned. */
export interface EventListener {
  /** The scanner's `heading` and `readDetails` describe the event until this returns. */
  onEvent(from: number, to: number): void;
  onStrayLine(at: number): void;
  onUnfinishedEvent(at: number): void;
}

interface Engine {
  memory: ArrayBuffer;
  scan(length: number): number;
}

/** The part of the global that is used here, which TypeScript declares only for browsers. */
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (
    module: object,
    imports: object,
  ) => { exports: { memory: { buffer: ArrayBuffer }; scan: Engine["scan"] } };
};

export function compiledEngine(reader: ScanListener): Engine {
  const module = new WebAssembly.Module(Buffer.from(COMPILED_SCANNER, "base64"));
  const { exports } = new WebAssembly.Instance(module, { reader });
  return { memory: exports.memory.buffer, scan: exports.scan };
}

export function plainEngine(reader: ScanListener): Engine {
  const memory = Buffer.alloc(layout.MEMORY_BYTES);
  return {
    memory: memory.buffer,
    scan(length) {
      attach(memory, reader);
      return scan(length);
    },
  };
}

/** WebAssembly reserves gigabytes of address space, which `ulimit -v` on a login node may refuse. */
function fastestEngine(reader: ScanListener): Engine {
  try {
    return compiledEngine(reader);
  } catch {
    return plainEngine(reader);
  }
}

/** A quote that is not escaped shows that the value is an expression, such as `"a" + "b"`. */
function unquoted(text: string): string | undefined {
  return text.replace(/\\./g, "").includes('"') ? undefined : text.replace(/\\(["\\])/g, "$1");
}

function valueOfText(detail: number, text: string): string | undefined {
  if (detail === layout.TEXT_SLOT) return machineOfSlot(text);
  if (detail === layout.TEXT_HOST) return machineOfHost(text);
  if (detail === layout.TEXT_SCHEDD) return scheddOfHost(text);
  if (detail === layout.TEXT_REASON) return usableReason(text);
  if (detail === layout.TEXT_AD_NOTE) return text;
  return usableName(detail === layout.TEXT_DAG_NOTE ? text : unquoted(text));
}

const bit = (detail: number) => 1 << detail;
const TEXTS = bit(layout.TEXT_DETAILS) - 1;
const OTHER_SITES =
  bit(layout.TEXT_SITE_2) | bit(layout.TEXT_SITE_3) | bit(layout.TEXT_SITE_4) | bit(layout.TEXT_SITE_5);
const PLACE =
  bit(layout.TEXT_SITE_1) | OTHER_SITES | bit(layout.TEXT_SLOT) | bit(layout.TEXT_HOST) | bit(layout.TRIGGER_CODE);

const BRIEF =
  PLACE |
  bit(layout.IMAGE_SIZE_KB) |
  bit(layout.MEMORY_USED_MB) |
  bit(layout.CORES) |
  bit(layout.GPUS) |
  bit(layout.TEXT_SCHEDD);

/** Runs the scanner, and turns the fields that it fills into headings and events. */
export class Scanner {
  readonly heading: Heading = {
    code: 0,
    cluster: 0,
    proc: 0,
    subproc: 0,
    year: 0,
    month: 0,
    day: 0,
    hour: 0,
    minute: 0,
    second: 0,
    utc: false,
  };

  private readonly engine: Engine;
  private readonly input: Buffer;
  private readonly fields: Int32Array;
  private readonly amounts: Float64Array;
  private readonly texts = new Array<string | undefined>(layout.TEXT_SLOTS);
  private listener: EventListener | null = null;

  constructor(createEngine = fastestEngine) {
    const { INPUT } = layout;
    this.engine = createEngine({
      onEvent: (from, to) => {
        this.readHeading();
        this.listener?.onEvent(from - INPUT, to - INPUT);
      },
      onText: (slot, from, to) => {
        this.texts[slot] = valueOfText(slot >> layout.SLOT_BITS, decodeText(this.bytes(from - INPUT, to - INPUT)));
      },
      onStrayLine: (at) => this.listener?.onStrayLine(at - INPUT),
      onUnfinishedEvent: (at) => this.listener?.onUnfinishedEvent(at - INPUT),
    });
    this.input = Buffer.from(this.engine.memory, INPUT, layout.INPUT_BYTES);
    this.fields = new Int32Array(this.engine.memory, layout.FIELDS);
    this.amounts = new Float64Array(this.engine.memory, layout.AMOUNTS);
  }

  /** Reports the whole events and stray lines at the start of `bytes`, which hold no NUL, and returns their length. */
  scan(bytes: Buffer, listener: EventListener): number {
    this.input.set(bytes);
    this.listener = listener;
    try {
      return this.engine.scan(bytes.length);
    } finally {
      this.listener = null;
    }
  }

  /** Part of what is being scanned. */
  bytes(from: number, to: number): Buffer {
    return this.input.subarray(from, to);
  }

  get site(): string | undefined {
    const site = this.text(layout.TEXT_SITE_1);
    if (site !== undefined || (this.field(layout.DETAILS) & OTHER_SITES) === 0) return site;
    return (
      this.text(layout.TEXT_SITE_2) ??
      this.text(layout.TEXT_SITE_3) ??
      this.text(layout.TEXT_SITE_4) ??
      this.text(layout.TEXT_SITE_5)
    );
  }

  get machine(): string | undefined {
    return this.text(layout.TEXT_SLOT) ?? this.text(layout.TEXT_HOST);
  }

  get hasMoreThanPlace(): boolean {
    return (this.field(layout.DETAILS) & ~PLACE) !== 0;
  }

  /** The details fit an event made by `newBriefEvent`. */
  get isBrief(): boolean {
    return ((this.field(layout.DETAILS) & ~BRIEF) | this.field(layout.IS_REQUEUED)) === 0;
  }

  readDetails(event: CondorEvent): void {
    event.site = this.site;
    event.machine = this.machine;
    event.trigger = this.amount(layout.TRIGGER_CODE);
    event.imageSizeKb = this.amount(layout.IMAGE_SIZE_KB);
    event.memoryUsedMb = this.amount(layout.MEMORY_USED_MB);
    event.cores = this.amount(layout.CORES);
    event.gpus = this.amount(layout.GPUS);
    event.schedd = this.text(layout.TEXT_SCHEDD);
    if (this.field(layout.IS_REQUEUED)) event.requeued = true;
    const others = this.field(layout.DETAILS) & ~BRIEF;
    if (others & ~TEXTS) this.readAmounts(event);
    if (others & TEXTS) this.readTexts(event);
  }

  private readTexts(event: CondorEvent): void {
    event.user = this.text(layout.TEXT_USER);
    event.group = this.text(layout.TEXT_GROUP);
    event.account = this.text(layout.TEXT_ACCOUNT);
    event.name = this.text(layout.TEXT_NAME);
    event.dagNode = this.text(layout.TEXT_DAG_NODE) ?? this.text(layout.TEXT_DAG_NOTE);
    event[event.code === HELD ? "holdReason" : "reason"] = this.text(layout.TEXT_REASON);
    readNote(this.text(layout.TEXT_AD_NOTE), event);
  }

  private readAmounts(event: CondorEvent): void {
    event.memoryRequestedMb = this.amount(layout.MEMORY_REQUESTED_MB);
    event.cpusUsed = this.amount(layout.CPUS_USED);
    event.cpusRequested = this.amount(layout.CPUS_REQUESTED);
    event.gpusRequested = this.amount(layout.GPUS_REQUESTED);
    event.cpuSeconds = this.amount(layout.CPU_SECONDS);
    event.exitCode = this.amount(layout.EXIT_CODE);
    event.exitSignal = this.amount(layout.EXIT_SIGNAL);
    event.holdCode = this.amount(layout.HOLD_CODE);
    event.holdSubcode = this.amount(layout.HOLD_SUBCODE);
  }

  private readHeading(): void {
    const { heading } = this;
    heading.code = this.field(layout.CODE);
    if (this.field(layout.IS_SAME_MOMENT)) return;
    heading.cluster = this.field(layout.CLUSTER);
    heading.proc = this.field(layout.PROC);
    heading.subproc = this.field(layout.SUBPROC);
    heading.year = this.field(layout.YEAR);
    heading.month = this.field(layout.MONTH);
    heading.day = this.field(layout.DAY);
    heading.hour = this.field(layout.HOUR);
    heading.minute = this.field(layout.MINUTE);
    heading.second = this.field(layout.SECOND);
    heading.utc = this.field(layout.IS_UTC) !== 0;
  }

  private field(name: number): number {
    return this.fields[name] ?? 0;
  }

  private text(detail: number): string | undefined {
    return this.field(layout.DETAILS) & (1 << detail)
      ? this.texts[this.field(layout.FIRST_DETAIL + detail)]
      : undefined;
  }

  private amount(detail: number): number | undefined {
    if ((this.field(layout.DETAILS) & (1 << detail)) === 0) return undefined;
    const whole = this.field(layout.FIRST_DETAIL + detail);
    return whole === layout.IN_AMOUNTS ? this.amounts[detail] : whole;
  }
}
