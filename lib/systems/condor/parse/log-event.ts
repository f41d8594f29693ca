import { decodeText } from "../../../parse/text.ts";
import type { CondorEvent, EventDetails } from "../model/events.ts";
import type { Stamp } from "./clock.ts";

/** What every event begins with, in any encoding. */
export interface Heading extends Stamp {
  code: number;
  cluster: number;
  proc: number;
  subproc: number;
}

/** By code. */
const TYPES =
  `submitted executing executable-error checkpointed evicted terminated image-size shadow-exception generic removed
  suspended unsuspended held released node-executing node-terminated post-script-terminated globus-submitted
  globus-submit-failed globus-resource-up globus-resource-down remote-error disconnected reconnected reconnect-failed
  grid-resource-up grid-resource-down grid-submitted job-attributes status-unknown status-known stage-in stage-out
  attribute-changed pre-skip cluster-submitted cluster-removed materialization-paused materialization-resumed unknown
  file-transfer space-reserved space-released file-complete file-used file-removed dataflow-skipped common-files`.split(
    /\s+/,
  );

/** One event of an HTCondor log. Details that it does not give are absent. */
export interface LogEvent extends EventDetails {
  code: number;
  /** A name for the code, such as `executing`; `unknown` for a code of a later release. */
  type: string;
  /** `cluster.proc`; null for an event that belongs to no job. */
  id: string | null;
  cluster: number;
  proc: number;
  subproc: number;
  at: number;
  /** Where it starts, in bytes of the unpacked file. */
  offset: number;
  /** As written, without the closing `...`. */
  text: string;
}

export function belongsToJob({ cluster, proc }: Heading): boolean {
  return cluster > 0 && proc >= 0;
}

export function logEvent(heading: Heading, event: CondorEvent, bytes: Buffer, offset: number): LogEvent {
  const { code, cluster, proc, subproc } = heading;
  const {
    code: _code,
    at,
    utcOffset: _utcOffset,
    yearGuessed: _yearGuessed,
    fallbackAt: _fallbackAt,
    ...details
  } = event;
  return {
    code,
    type: TYPES[code] ?? "unknown",
    id: belongsToJob(heading) ? `${cluster}.${proc}` : null,
    cluster,
    proc,
    subproc,
    at,
    ...Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined)),
    offset,
    text: decodeText(bytes),
  };
}
