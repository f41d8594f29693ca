import type { FileContext, Format, Reader, Sink } from "../../../../core/format.ts";
import type { Json } from "../../../../util/json.ts";
import { CLUSTER_REMOVE, CLUSTER_SUBMIT, changesState, GENERIC, IMAGE_SIZE, JOB_AD } from "../../model/codes.ts";
import { MAX_RECORD_BYTES } from "../damage.ts";
import { Recorder, type SavedRecorder } from "../recorder.ts";
import { WithoutNuls, withoutNuls } from "./nuls.ts";
import { type EventListener, plainEngine, Scanner } from "./scanner.ts";

/** Small enough to stay in the processor's cache between finding its lines and reading them. */
const WINDOW_BYTES = 64 * 1024;
const LF = 10;
const NO_WINDOW = new WithoutNuls(Buffer.alloc(0), () => {});

/** What the next byte may continue: a run of NULs or an oversized line, both already reported. */
type Within = "nuls" | "long-line" | null;
/** Part of the stored format. */
type Saved = SavedRecorder & { within: Within };

/** Compiling the WebAssembly takes longer than scanning this much without it. */
const PLAIN_BYTES = 8 * 1024;

/** These serve all readers, as a scanner keeps no state between calls. */
let plainScanner: Scanner | undefined;
let fastScanner: Scanner | undefined;
let bytesScanned = 0;

function sharedScanner(bytes: number): Scanner {
  bytesScanned += bytes;
  if (bytesScanned <= PLAIN_BYTES) {
    plainScanner ??= new Scanner(plainEngine);
    return plainScanner;
  }
  fastScanner ??= new Scanner();
  return fastScanner;
}

export class TextReader implements Reader, EventListener {
  private readonly recorder: Recorder;
  private within: Within;
  /** The window being scanned, where in the file it starts, and what scans it. */
  private window = NO_WINDOW;
  private offset = 0;
  private scanner!: Scanner;

  constructor(
    format: Format,
    file: FileContext,
    sink: Sink,
    saved: Json,
    private readonly scannerFor = sharedScanner,
  ) {
    const state = saved as Saved | null;
    this.recorder = new Recorder(format, file, sink, state);
    this.within = state?.within ?? null;
  }

  read(bytes: Buffer, offset: number): number {
    let at = 0;
    let size = WINDOW_BYTES;
    while (at < bytes.length) {
      const window = bytes.subarray(at, at + size);
      const length = this.within === "long-line" ? this.skipLine(window) : this.readWindow(window, offset + at);
      if (length > 0) {
        at += length;
        size = WINDOW_BYTES;
      } else if (window.length < size) {
        break;
      } else if (size < MAX_RECORD_BYTES) {
        size = MAX_RECORD_BYTES;
      } else {
        this.recorder.damage.skipOversized(offset + at);
        this.within = "long-line";
      }
    }
    return at;
  }

  save(): Json {
    return { ...this.recorder.save(), within: this.within };
  }

  /** The last `...` counts without its newline. */
  finish(rest: Buffer, offset: number): boolean {
    if (rest.length === 0) return true;
    if (!rest.includes(LF) && rest.includes("\r...\r")) {
      this.recorder.damage.report(offset, "bare-cr", "Lines end with CR alone, which is not read: convert them to LF");
    }
    const lastLine = withoutNuls(rest.subarray(rest.lastIndexOf(LF) + 1)).toString("latin1");
    if (lastLine.trimEnd() !== "...") return rest.toString("latin1").trim() === "";
    return this.read(Buffer.concat([rest, Buffer.of(LF)]), offset) > rest.length;
  }

  recordCounts(): Record<string, number> {
    return this.recorder.recordCounts();
  }

  onEvent(from: number, to: number): void {
    const { recorder, scanner } = this;
    const { heading } = scanner;
    const offset = this.fileOffset(from);
    const at = recorder.date(heading, offset);
    if (heading.code === GENERIC) recorder.recordHeader(scanner.bytes(from, to).toString("latin1"));
    if (at === null || !(this.mayLeaveFact() || recorder.showsEvents)) return;
    const event = recorder.begin(heading, at, scanner.isBrief);
    scanner.readDetails(event);
    if (recorder.showsEvents) recorder.show(heading, event, scanner.bytes(from, to), offset);
    recorder.record(heading, event, offset);
  }

  onStrayLine(at: number): void {
    this.recorder.damage.skipStrayText(this.fileOffset(at));
  }

  onUnfinishedEvent(at: number): void {
    this.recorder.damage.skipUnfinished(this.fileOffset(at));
  }

  /** Most events yield no fact, so no object is made for them. */
  private mayLeaveFact(): boolean {
    const { recorder, scanner } = this;
    const { code } = scanner.heading;
    if (code !== JOB_AD)
      return code === IMAGE_SIZE || changesState(code) || code === CLUSTER_SUBMIT || code === CLUSTER_REMOVE;
    return scanner.hasMoreThanPlace || !recorder.repeatsPlace(scanner.heading, scanner.site, scanner.machine);
  }

  private fileOffset(position: number): number {
    return this.offset + this.window.writtenPosition(position);
  }

  private skipLine(window: Buffer): number {
    const length = window.indexOf(LF) + 1;
    if (length > 0) this.within = null;
    return length || window.length;
  }

  private readWindow(written: Buffer, offset: number): number {
    this.offset = offset;
    this.window = new WithoutNuls(written, (start) => {
      if (start > 0 || this.within !== "nuls") this.recorder.damage.droppedNuls(offset + start);
    });
    this.scanner = this.scannerFor(written.length);
    const length = this.window.writtenPosition(this.scanner.scan(this.window.bytes, this));
    if (length > 0) this.within = written[length - 1] === 0 ? "nuls" : null;
    return length;
  }
}
