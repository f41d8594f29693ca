import {
  ABORTED,
  EVICTED,
  EXECUTE,
  HELD,
  IMAGE_SIZE,
  JOB_AD,
  RECONNECT_FAILED,
  SHADOW_EXCEPTION,
  SUBMIT,
  TERMINATED,
} from "../../model/codes.ts";
import { type CondorEvent, filledIn, newEvent } from "../../model/events.ts";
import * as names from "../attribute-names.ts";
import { machineOfHost, machineOfSlot, scheddOfHost, usableName, usableReason } from "../attributes.ts";
import type { Heading } from "../log-event.ts";
import { CODES } from "../recorder.ts";
import { Ad } from "./ad.ts";

const EVENT_TIME = /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)(?:\.\d+)?(Z?)$/;
const NOTE_ATTRIBUTE = /[[;] ?(\w+) ?= ?(?:"((?:[^"\\]|\\.)*)"|([\d.]+)) ?(?=[;\]])/g;
/** HTCondor cuts a note at this length. */
const MAX_NOTE_LENGTH = 8191;
const CPU_USAGE = /^Usr (\d{1,8}) (\d\d):(\d\d):(\d\d), Sys (\d{1,8}) (\d\d):(\d\d):(\d\d)/;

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
      readNote(ad.text("StructuredNotes") ?? ad.text("LogNotes"), event);
      event.dagNode ??= dagNodeOf(ad.text("LogNotes")) ?? dagNodeOf(ad.text("UserNotes"));
      event.schedd = scheddOfHost(ad.text("SubmitHost"));
      break;
    case EXECUTE:
      readJobAttributes(ad.nested("ExecuteProps") ?? ad, event);
      readSlot(ad.nested("ExecuteProps") ?? ad, event);
      event.machine = machineOfSlot(ad.text("SlotName")) ?? machineOfHost(ad.text("ExecuteHost"));
      break;
    case EVICTED:
    case TERMINATED:
      readRunEnd(ad, event);
      break;
    case SHADOW_EXCEPTION:
    case RECONNECT_FAILED:
    case ABORTED:
      event.reason = usableReason(ad.text("Message") ?? ad.text("Reason"));
      break;
    case IMAGE_SIZE:
      event.imageSizeKb = ad.integer("Size");
      event.memoryUsedMb = ad.number("MemoryUsage");
      break;
    case HELD:
      event.holdReason = usableReason(ad.text("HoldReason"));
      event.holdCode = ad.integer("HoldReasonCode");
      event.holdSubcode = ad.integer("HoldReasonSubCode");
      break;
    case JOB_AD:
      readJobAttributes(ad, event);
      event.machine = machineOfSlot(ad.text(names.SLOT));
      event.trigger = ad.integer(names.TRIGGER);
  }
}

function readJobAttributes(ad: Ad, event: CondorEvent): void {
  const named = (attribute: string) => usableName(ad.text(attribute));
  event.site =
    named(names.SITE_1) ?? named(names.SITE_2) ?? named(names.SITE_3) ?? named(names.SITE_4) ?? named(names.SITE_5);
  event.user = named(names.OWNER);
  event.group = named(names.GROUP);
  event.account = named(names.ACCOUNT);
  event.name = named(names.JOB_NAME);
  event.dagNode = named(names.DAG_NODE);
  readRequests(ad, event);
}

function readRequests(ad: Ad, event: CondorEvent): void {
  event.memoryRequestedMb = ad.number(names.REQUEST_MEMORY);
  event.cpusRequested = ad.number(names.REQUEST_CPUS);
  event.gpusRequested = ad.number(names.REQUEST_GPUS);
}

function readSlot(ad: Ad, event: CondorEvent): void {
  event.cores = ad.number(names.SLOT_CPUS);
  event.gpus = ad.number(names.SLOT_GPUS);
}

/** Reads a submit event's note, if it is an ad on one line: `[ DAGNodeName = "fit"; JobBatchName = "sweep" ]`. */
export function readNote(note: string | undefined, event: CondorEvent): void {
  if (!note?.startsWith("[")) return;
  const ad = new Ad();
  for (const [, name = "", text, number] of note.slice(0, MAX_NOTE_LENGTH).matchAll(NOTE_ATTRIBUTE)) {
    ad.set(name, text?.replace(/\\(["\\])/g, "$1") ?? Number(number));
  }
  const noted = newEvent(event.code, event.at);
  readJobAttributes(ad, noted);
  Object.assign(event, filledIn(event, noted));
}

function dagNodeOf(note: string | undefined): string | undefined {
  return note?.startsWith(names.DAG_NODE_NOTE) ? usableName(note.slice(names.DAG_NODE_NOTE.length).trim()) : undefined;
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
  if (!isFinal) event.reason = usableReason(ad.text("Reason"));
  readRequests(ad, event);
  readSlot(ad, event);
}

function cpuSecondsOf(usage: string | undefined): number | undefined {
  const parts = CPU_USAGE.exec(usage ?? "");
  if (!parts) return undefined;
  const both = (index: number) => Number(parts[index]) + Number(parts[index + 4]);
  return ((both(1) * 24 + both(2)) * 60 + both(3)) * 60 + both(4);
}
