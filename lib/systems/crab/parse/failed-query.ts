/** Why a task's last query told nothing new. The words are ours, as CRAB's own can hold personal data. */
export const STALE_CAUSES = {
  proxy: "the grid proxy is missing or has expired",
  server: "the CRAB server could not be reached, or answered with an error",
  directory: "the project directory is missing or damaged",
  setup: "CMSSW is not set up where crab runs",
  client: "the CRAB client crashed, or gave no report",
  incomplete: "the report stops before it gives the state of the jobs",
  unreadable: "the scheduler's job data could not be fetched",
  purged: "the scheduler has purged the task's job data",
} as const;
export type StaleCause = keyof typeof STALE_CAUSES;

/** What polling logs where the client printed neither a report nor one of the errors below. */
export const NO_REPORT = "crab status gave no report";

/** What the client prints at the start of a line when a query fails. */
export const FAILED_QUERY_STARTS: readonly [start: string, cause: StaleCause][] = [
  ["Problems creating proxy", "proxy"],
  ["Problems delegating My-proxy", "proxy"],
  ["Fatal error trying to connect to", "server"],
  ["The server answered with an error", "server"],
  ["Error contacting the server", "server"],
  ["Cannot find .requestcache", "directory"],
  ["CMSSW is missing", "setup"],
  [NO_REPORT, "client"],
];

export const INVALID_DIRECTORY = "is not a valid CRAB project directory";

export function failedQueryCause(line: string): StaleCause | null {
  const known = FAILED_QUERY_STARTS.find(([start]) => line.startsWith(start));
  if (known) return known[1];
  if (line.startsWith("Unhandled Exception")) return "client";
  return /^\S/.test(line) && line.endsWith(`${INVALID_DIRECTORY}.`) ? "directory" : null;
}
