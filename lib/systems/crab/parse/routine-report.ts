import type { Summary } from "../model/facts.ts";

/*
 * A log that was polled for days is mostly routine reports, of which only the newest is kept whole. One pattern
 * recognises such a report and takes what its summary needs, several times as fast as reading it line by line.
 * It admits only lines that cannot change the summary. Whatever it does not match is read the usual way.
 */

const STAMP = String.raw` \d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.,]\d{3}(?: UTC)?:`;
const PREFIX = `(?:(?:INFO|WARNING)${STAMP} \t )?`;
const LEVEL = "(?:DEBUG|INFO|WARNING|ERROR|CRITICAL) ";
const DEBUG_RECORD = `(?:DEBUG${STAMP} |INFO${STAMP} \t Executing command:).*\n(?:(?!${LEVEL}|config).*\n){0,20}(?=${LEVEL})`;
const ROW = String.raw`[a-zA-Z]+[ \t]+[\d.]+% \( *\d{1,9}/\d{1,9}\)\n`;
const harmless = (starts: string) => `(?:${DEBUG_RECORD}|${PREFIX}(?:(?:${starts}).*)?\n){0,200}`;
const IN_REPORT = harmless(
  String.raw`Grid scheduler|Task URL|Dashboard|Warning:|No publication|Publication|\(from CRAB|Output dataset|Error Summary|Could not find exit|Have a look|Summary of|[ \t]+[\d*]|\t+[a-z]`,
);

const ROUTINE = new RegExp(
  [
    harmless("Rucio client|CRAB project directory:"),
    `${PREFIX}Task name:\t+([\\w:.-]+)\n`,
    `${IN_REPORT}${PREFIX}Status on the CRAB server:\tSUBMITTED\n`,
    `${IN_REPORT}${PREFIX}Status on the scheduler:\t(SUBMITTED|RUNNING|COMPLETED|FAILED)\n`,
    `(?:${PREFIX}\n)?${PREFIX}Jobs status: +(${ROW}(?:${PREFIX}\t+${ROW}){0,12})(?=${PREFIX}(?:\n|Log file is))`,
    `${IN_REPORT}${PREFIX}Log file is.*\n`,
  ].join(""),
  "y",
);
const RECORD_PREFIX = new RegExp(`(?:INFO|WARNING)${STAMP}`, "y");
const COUNT = /([a-zA-Z]+)[ \t]+[\d.]+% \( *(\d+)\/(\d+)\)/g;

export interface RoutineReport {
  name: string;
  /** The prefix of the record that names the task. */
  record: string;
  /** Where the line that names the task starts, and where the report ends. */
  start: number;
  end: number;
  summary: Summary;
}

function summaryOf(scheduler: string, rows: string): Summary {
  const counts = { finished: 0, failed: 0, running: 0 };
  let total: number | null = null;
  COUNT.lastIndex = 0;
  for (let row = COUNT.exec(rows); row; row = COUNT.exec(rows)) {
    const state = row[1];
    if (state === "finished" || state === "failed" || state === "running") counts[state] += Number(row[2]);
    total ??= Number(row[3]);
  }
  const hasFailed = scheduler === "FAILED";
  const status = hasFailed ? "WaitingForRecovery" : scheduler === "COMPLETED" ? "CrabFinished" : "InProgress";
  const { finished, failed, running } = counts;
  return { status, verdict: hasFailed ? "failed" : "alive", server: "SUBMITTED", total, finished, failed, running };
}

/** The routine report that starts at `from`, with the command that made it; null if there is none. */
export function routineReportAt(text: string, from: number): RoutineReport | null {
  ROUTINE.lastIndex = from;
  const match = ROUTINE.exec(text);
  if (!match) return null;
  const start = text.lastIndexOf("\n", text.indexOf("Task name:\t", from)) + 1;
  const recordStart = text.lastIndexOf("\nINFO ", start) + 1;
  RECORD_PREFIX.lastIndex = recordStart;
  const record = recordStart >= from ? RECORD_PREFIX.exec(text)?.[0] : undefined;
  if (!record) return null;
  return {
    name: match[1] ?? "",
    record,
    start,
    end: ROUTINE.lastIndex,
    summary: summaryOf(match[2] ?? "", match[3] ?? ""),
  };
}
