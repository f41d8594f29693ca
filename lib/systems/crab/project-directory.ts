/** What makes a folder a CRAB project directory. */
export const REQUEST_CACHE = ".requestcache";
/** What jobtrail has to add about a task goes in this file of its project directory, in the format of `crab.log`. */
export const OWN_LOG = "jobtrail.log";
/** Beside it: the newest output of `crab status --json` that polling has fetched. */
export const JOBS_FILE = "crab-status.txt";

export const DISMISSAL = /^Task (dismissed|restored) in jobtrail: (.+)$/;

export function statusArguments(directory: string): string[] {
  return ["status", "-d", directory, "--verboseErrors"];
}

export function logRecord(level: "INFO" | "ERROR", at: number, text: string): string {
  return `${level} ${new Date(at * 1000).toISOString().slice(0, -1).replace("T", " ")} UTC: \t ${text}\n`;
}

export function dismissalRecord(taskName: string, dismissed: boolean, at: number): string {
  return logRecord("INFO", at, `Task ${dismissed ? "dismissed" : "restored"} in jobtrail: ${taskName}`);
}

/** A directory can be used again for a new task, so the name matters. */
export function isDismissedIn(log: string, taskName: string): boolean {
  const lastAt = (word: string) => log.lastIndexOf(`Task ${word} in jobtrail: ${taskName}`);
  return lastAt("dismissed") > lastAt("restored");
}
