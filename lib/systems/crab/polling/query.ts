import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { PollingRound } from "../../../core/system.ts";
import { UTC } from "../../../util/zone.ts";
import { quote } from "../advice/quote.ts";
import type { TaskFact } from "../model/facts.ts";
import { hasAllJobCounts } from "../model/report.ts";
import { resolveTask, type TaskRow } from "../model/task.ts";
import { FAILED_QUERY_STARTS, NO_REPORT } from "../parse/failed-query.ts";
import { withoutColour } from "../parse/lines.ts";
import { newScanState, Scanner } from "../parse/scanner.ts";
import { REQUEST_CACHE, statusArguments } from "../project-directory.ts";

export type QueryResult =
  | { task: TaskRow; text: string }
  /** `logged` is a stock phrase, as the client's own words can hold personal data. */
  | { task: null; reason: string; logged: string };

/** Null unless the output tells the state of the task. */
function taskIn(text: string, now: number): TaskRow | null {
  const facts: TaskFact[] = [];
  let name = "";
  const fact = (task: string | null, fact: TaskFact) => {
    if (task !== null && fact.type !== "jobs") [name] = [task, facts.push(fact)];
  };
  const file = { path: "", zone: UTC, modified: now, latest: now };
  new Scanner(file, { fact, problem() {} }, newScanState()).readToEnd(Buffer.from(text), 0);
  const row = resolveTask(name, [{ path: "", version: 0, facts }])[0]?.row;
  if (!row?.queried || (row.cutOff && !hasAllJobCounts(row))) return null;
  return row.stale && row.status !== "Unknown" ? null : row;
}

function failedQuery(text: string, failure: string | null): QueryResult {
  const lines = text.trim().split("\n");
  const known = FAILED_QUERY_STARTS.find(([start]) => lines.some((line) => line.startsWith(start)))?.[0];
  const said = quote(lines.find((line) => known && line.startsWith(known)) ?? lines.at(-1) ?? "", 200);
  const reason = `${failure ?? "gave no report"}${said && `: ${said}`}`;
  return { task: null, reason, logged: known ?? NO_REPORT };
}

/** As the client logged it; null if it did not. */
function proxySecondsLeft(log: string): number | null {
  const match = existsSync(log) ? /Proxy valid for (\d+):(\d\d)/.exec(readFileSync(log, "latin1")) : null;
  return match && Number(match[1]) * 3600 + Number(match[2]) * 60;
}

/**
 * Runs `crab status` on a scratch copy of the project, because the client appends the whole table of jobs to the
 * project's `crab.log` on every call. All that it reads of a project is the request cache.
 */
export async function queryTask(
  round: PollingRound,
  directory: string,
  options: readonly string[],
  onProxy: (secondsLeft: number) => void,
): Promise<QueryResult> {
  const scratch = mkdtempSync(join(round.scratch, "crab-"));
  const copy = join(scratch, "projects", basename(directory));
  try {
    mkdirSync(copy, { recursive: true });
    copyFileSync(join(directory, REQUEST_CACHE), join(copy, REQUEST_CACHE));
    // Calls that share ~/.crab3 damage it, and it would then name a scratch folder as the last project.
    const env = { CRAB3_CACHE_FILE: join(scratch, "crab3") };
    const { output, failure } = await round.run({ program: "crab", args: [...statusArguments(copy), ...options], env });
    const secondsLeft = proxySecondsLeft(join(copy, "crab.log"));
    if (secondsLeft !== null) onProxy(secondsLeft);
    const text = withoutColour(output).replaceAll(copy, () => directory);
    const task = taskIn(text, round.now());
    return task ? { task, text } : failedQuery(text, failure);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
