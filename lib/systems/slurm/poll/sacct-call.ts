import { isoTime, type Span } from "../model/polls.ts";

export const POLL_FOLDER = "sacct";

/** None of these can hold a secret. The name comes last, where its pipes can be taken for nothing else. */
export const COLUMNS = (
  "JobID JobIDRaw Cluster User Group Account Partition State Reason ExitCode Submit Start End ElapsedRaw Timelimit " +
  "AllocCPUS ReqCPUS ReqMem NNodes ReqTRES AllocTRES NodeList TotalCPU MaxRSS JobName"
).split(" ");

/** `-D` keeps earlier attempts. `-T` would clip times, and `-X` drop the steps, which alone have memory and CPU time. */
export function sacctCall([from, to]: Span, filter: readonly string[] = []) {
  const window = ["-S", isoTime(from).slice(0, -1), "-E", isoTime(to).slice(0, -1)];
  return {
    program: "sacct",
    args: ["-a", "-D", "-n", "-p", "--noconvert", ...window, ...filter, "-o", COLUMNS.join()],
  };
}
