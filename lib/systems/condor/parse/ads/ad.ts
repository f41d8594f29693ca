import { EVICTED, EXECUTE, HELD, IMAGE_SIZE, JOB_AD, SUBMIT, TERMINATED } from "../../model/codes.ts";
import type { CondorEvent } from "../../model/events.ts";
import {
  ACCOUNT,
  DAG_NODE,
  DAG_NODE_NOTE,
  GROUP,
  JOB_NAME,
  OWNER,
  REQUEST_CPUS,
  REQUEST_MEMORY,
  SITE_1,
  SITE_2,
  SITE_3,
  SITE_4,
  SLOT,
  TRIGGER,
} from "../attribute-names.ts";
import { holdReason, machineOfHost, machineOfSlot, plausible, usableName } from "../attributes.ts";
import { CODES, type Heading } from "../recorder.ts";

const EVENT_TIME = /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)(?:\.\d+)?(Z?)$/;
const CPU_USAGE = /^Usr (\d{1,8}) (\d\d):(\d\d):(\d\d), Sys (\d{1,8}) (\d\d):(\d\d):(\d\d)/;

/** The attributes of an XML or JSON event. Their names ignore case. */
export class Ad {
  private readonly values = new Map<string, unknown>();

  set(name: string, value: unknown): void {
    this.values.set(name.toLowerCase(), value);
  }

  text(name: string): string | undefined {
    const value = this.values.get(name.toLowerCase());
    return typeof value === "string" ? value : undefined;
  }

  number(name: string): number | undefined {
    const value = this.values.get(name.toLowerCase());
    return typeof value === "number" ? plausible(value) : undefined;
  }

  integer(name: string): number | undefined {
    const value = this.number(name);
    return Number.isInteger(value) ? value : undefined;
  }

  isTrue(name: string): boolean {
    const value = this.values.get(name.toLowerCase());
    return value === true || value === 1;
  }

  nested(name: string): Ad | undefined {
    const value = this.values.get(name.toLowerCase());
    return value instanceof Ad ? value : undefined;
  }
}

/** Null if the ad is no event. A time that cannot be read becomes one that does not exist. */
export function readHeading(ad: Ad): Heading | null {
  const code = ad.integer("EventTypeNumber");
  if (code === undefined || code < 0 || code >= CODES) return null;
  const time = EVENT_TIME.exec(ad.text("EventTime") ?? "");
  const idPart = (name: string) => {
    const value = ad.integer(name) ?? -1;
    return value === (value | 0) ? value : -1;
  };
  const part = (index: number) => Number(time?.[index] ?? 0);
  return {
    code,
    cluster: idPart("Cluster"),
    proc: idPart("Proc"),
    subproc: idPart("Subproc"),
    year: part(1) || 1,
    month: part(2),
    day: part(3),
    hour: part(4),
    minute: part(5),
    second: part(6),
    utc: time?.[7] === "Z",
  };
}

export function readDetails(ad: Ad, event: CondorEvent): void {
  switch (event.code) {
    case SUBMIT:
      readJobAttributes(ad.nested("StructuredNotes") ?? ad, event);
      event.dagNode ??= dagNodeOf(ad.text("LogNotes")) ?? dagNodeOf(ad.text("UserNotes"));
      break;
    case EXECUTE:
      readJobAttributes(ad.nested("ExecuteProps") ?? ad, event);
      event.machine = machineOfSlot(ad.text("SlotName")) ?? machineOfHost(ad.text("ExecuteHost"));
      break;
    case EVICTED:
    case TERMINATED:
      readRunEnd(ad, event);
      break;
    case IMAGE_SIZE:
      event.imageSizeKb = ad.integer("Size");
      event.memoryUsedMb = ad.number("MemoryUsage");
      break;
    case HELD:
      event.holdReason = holdReason(ad.text("HoldReason"));
      event.holdCode = ad.integer("HoldReasonCode");
      event.holdSubcode = ad.integer("HoldReasonSubCode");
      break;
    case JOB_AD:
      readJobAttributes(ad, event);
      event.machine = machineOfSlot(ad.text(SLOT));
      event.trigger = ad.integer(TRIGGER);
  }
}

function readJobAttributes(ad: Ad, event: CondorEvent): void {
  const named = (attribute: string) => usableName(ad.text(attribute));
  event.site = named(SITE_1) ?? named(SITE_2) ?? named(SITE_3) ?? named(SITE_4);
  event.user = named(OWNER);
  event.group = named(GROUP);
  event.account = named(ACCOUNT);
  event.name = named(JOB_NAME);
  event.dagNode = named(DAG_NODE);
  readRequests(ad, event);
}

function readRequests(ad: Ad, event: CondorEvent): void {
  event.memoryRequestedMb = ad.number(REQUEST_MEMORY);
  event.cpusRequested = ad.number(REQUEST_CPUS);
}

function dagNodeOf(note: string | undefined): string | undefined {
  return note?.startsWith(DAG_NODE_NOTE) ? usableName(note.slice(DAG_NODE_NOTE.length).trim()) : undefined;
}

function readRunEnd(ad: Ad, event: CondorEvent): void {
  const isFinal = event.code === TERMINATED;
  if (!isFinal && ad.isTrue("TerminatedAndRequeued")) event.requeued = true;
  // Every 004 has TerminatedNormally, but it means nothing unless the job was requeued.
  if (isFinal || event.requeued) {
    if (ad.isTrue("TerminatedNormally")) event.exitCode = ad.integer("ReturnValue");
    else event.exitSignal = ad.integer("TerminatedBySignal");
  }
  event.cpuSeconds = cpuSecondsOf(ad.text(isFinal ? "TotalRemoteUsage" : "RunRemoteUsage"));
  event.memoryUsedMb = ad.number("MemoryUsage");
  const cpus = ad.number("CpusUsage");
  // As text logs round it, so that the encodings agree.
  event.cpusUsed = cpus === undefined ? undefined : Number(cpus.toFixed(2)) + 0;
  readRequests(ad, event);
}

function cpuSecondsOf(usage: string | undefined): number | undefined {
  const parts = CPU_USAGE.exec(usage ?? "");
  if (!parts) return undefined;
  const both = (index: number) => Number(parts[index]) + Number(parts[index + 4]);
  return ((both(1) * 24 + both(2)) * 60 + both(3)) * 60 + both(4);
}
