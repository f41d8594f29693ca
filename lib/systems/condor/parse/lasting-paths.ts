import { datedPath } from "../../../core/rotation.ts";

const HEADER_BYTES = 2048;
const HEADER = /Global JobLog: ctime=(\d{1,10}) .{0,300}?sequence=(\d{1,10}) /;
export const ONE_JOBS_FILE = /\d\.\d+(?:\.ads)?$/;

/** At a rotation HTCondor writes the header again, with the file's size, but keeps these two fields. */
export function globalLogPath(head: Buffer, path: string): string | null {
  const [, created, sequence] = HEADER.exec(head.toString("latin1", 0, HEADER_BYTES)) ?? [];
  return sequence === undefined ? null : datedPath(path, Number(created), sequence);
}

/** A history file has no header, so its first ad stands for it. A listing has no `***` line after each ad. */
export function historyPath(head: Buffer, path: string): string | null {
  const end = head.indexOf("\n***");
  if (end === -1 || ONE_JOBS_FILE.test(path)) return null;
  const ad = head.toString("latin1", 0, end);
  const [time, cluster, proc] = ["EnteredCurrentStatus", "ClusterId", "ProcId"].map(
    (name) => new RegExp(String.raw`^${name} = (\d{1,10})\s*$`, "m").exec(ad)?.[1],
  );
  return cluster && proc ? datedPath(path, Number(time ?? 0), cluster, proc) : null;
}
