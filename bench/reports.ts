import assert from "node:assert/strict";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { condorTool, report, smallLog, timesOver } from "./offline.ts";
import { pbsLog } from "./pbs-log.ts";
import { splitByJob } from "./support/log-folder.ts";
import { checkReport, poolLog, SCRATCH } from "./support/logs.ts";
import { type Command, inTurns, jobtrail, run } from "./support/processes.ts";
import { megabytes, result, whole } from "./support/results.ts";

/** The `dist/cli.js` of another build, to time this one against. */
const BASELINE = process.env.JOBTRAIL_BASELINE;

const answerOf = (command: Command) => JSON.parse(run(command).stdout);

/** Times a command in turns with its peers and the baseline, and prints how it compares with the baseline. */
function timed<Peer extends string = never>(
  what: string,
  ours: Command,
  rounds: number,
  peers = {} as Record<Peer, Command>,
) {
  if (!BASELINE) return inTurns<Peer | "ours">({ ours, ...peers }, rounds);
  const before: Command = [process.execPath, BASELINE, ...ours.slice(2)];
  const times = inTurns<Peer | "ours" | "before">({ ours, before, ...peers }, rounds);
  const measured = `${whole(times.ours * 1000)} ms against ${whole(times.before * 1000)} ms`;
  result(`${what}, against the baseline`, measured, ["no slower", times.ours <= times.before]);
  return times;
}

function oneLog(): void {
  const log = poolLog(20_000);
  checkReport(answerOf(report(log.path)), log);
  const what = `\`report\` on 20,000 jobs (${megabytes(statSync(log.path).size)})`;
  const { ours, userlog } = timed(what, report(log.path), 5, {
    userlog: condorTool("condor_userlog", "-total", log.path),
  });
  result(
    what,
    `${ours.toFixed(2)} s, ${timesOver(userlog, ours)} as fast as \`condor_userlog -total\` (${userlog.toFixed(2)} s)`,
    ["5 times", userlog / ours >= 5],
  );
}

function logForEachJob(): void {
  const [log, folder, what] = [poolLog(10_000), join(SCRATCH, "one-job-logs"), "`report` on 10,000 one-job logs"];
  splitByJob(log.path, folder);
  checkReport(answerOf(report(folder)), log);
  const { ours, joined } = timed(what, report(folder), 3, { joined: report(log.path) });
  result(what, `${ours.toFixed(2)} s, ${timesOver(ours, joined)} as long as on one log (${joined.toFixed(2)} s)`, [
    "twice",
    ours <= 2 * joined,
  ]);
}

function pbsAccounting(dialect: "pro" | "torque"): void {
  const { files, totals } = pbsLog({ jobs: 100_000, dialect });
  const folder = join(SCRATCH, dialect);
  mkdirSync(folder);
  let bytes = 0;
  for (const [name, text] of files) {
    writeFileSync(join(folder, name), text);
    bytes += Buffer.byteLength(text);
  }
  const { goodJobs, badJobs, badRuns } = answerOf(report(folder)).total;
  assert.deepEqual([goodJobs, badJobs, badRuns], [totals.succeeded, totals.failed, totals.failed + totals.reruns]);
  const what = `\`report\` on 100,000 PBS jobs (${dialect}, ${megabytes(bytes)})`;
  const { ours } = timed(what, report(folder), 3);
  result(what, `${ours.toFixed(2)} s, ${megabytes(bytes / ours)}/s`, ["100 MB/s", bytes / ours >= 100e6]);
}

/** Whole processes, by the clock. */
export function reports(): void {
  for (const name of BASELINE ? ["has-pending-jobs", "report"] : [])
    timed(`\`${name}\` on a small log`, jobtrail(name, smallLog()), 21);
  oneLog();
  logForEachJob();
  pbsAccounting("pro");
  pbsAccounting("torque");
}
