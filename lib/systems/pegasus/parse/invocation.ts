import { schedIdOf } from "../model/events.ts";
import type { Invocation, InvocationRecord } from "../model/job-files.ts";
import { ARGUMENTS_BYTES, CAPTURED_BYTES, decimal, field, integer, isoTime, TAIL_BYTES } from "../text.ts";

/** A record's values as text, under the names that its XML and its YAML form share. */
export type RecordFields = Partial<
  Record<
    | ("transformation" | "derivation" | "resource" | "user" | "hostname" | "cwd" | "condor" | "start")
    | ("duration" | "utime" | "stime" | "maxrss" | "exitcode" | "signal" | "failure" | "executable")
    | ("stdout" | "stderr"),
    string
  >
>;

/** More than can be kept of a task's arguments, even if each is one letter. */
export const MAX_ARGUMENTS = ARGUMENTS_BYTES / 2;

/** Indents and entities make written text up to ten times as long as it is. */
const WRITTEN_PER_BYTE = 10;

/** A task's text as it is written in the record, less a middle that is sure not to be kept. */
export function withoutMiddle(written: string): string {
  const [start, end] = [WRITTEN_PER_BYTE * CAPTURED_BYTES, WRITTEN_PER_BYTE * TAIL_BYTES];
  return written.length > start + end ? written.slice(0, start) + written.slice(-end) : written;
}

export function invocationRecord(fields: RecordFields, argv: readonly string[]): InvocationRecord {
  const [, cluster, proc] = /^(\d{1,15})\.(\d{1,15})$/.exec(fields.condor ?? "") ?? [];
  const [user, system] = [decimal(fields.utime), decimal(fields.stime)];
  const invocation: Invocation = {
    transformation: field(fields.transformation),
    derivation: fields.derivation === "null" ? null : field(fields.derivation),
    resource: field(fields.resource),
    user: field(fields.user),
    hostname: field(fields.hostname),
    cwd: field(fields.cwd?.trim()),
    schedId: cluster && proc ? schedIdOf(cluster, proc) : null,
    start: isoTime(fields.start),
    durationSeconds: decimal(fields.duration),
    cpuSeconds: user === null || system === null ? null : Math.round((user + system) * 1000) / 1000,
    maxRssKb: integer(fields.maxrss),
    exitCode: integer(fields.exitcode),
    signal: integer(fields.signal),
    failure: field(fields.failure)?.replace(/\s+/g, " ").trim() ?? null,
    executable: field(fields.executable),
    arguments: field(argv.join(" "), ARGUMENTS_BYTES),
  };
  return { invocation, stdout: fields.stdout ?? "", stderr: fields.stderr ?? "" };
}
