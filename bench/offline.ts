import { existsSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { checkReport, poolLog, SCRATCH } from "./support/logs.ts";
import { type Command, inTurns, jobtrail, peakMemory, run } from "./support/processes.ts";
import { megabytes, result, whole } from "./support/results.ts";

const TOOLS = join(process.env.JOBTRAIL_TOOLS ?? join(homedir(), ".cache/jobtrail-tools"), "htcondor/bin");
const PYTHON_READER = "import sys, htcondor2; print(sum(1 for _ in htcondor2.JobEventLog(sys.argv[1]).events(0)))";

const SMALL_LOG = [
  "000 (001.000.000) 2025-03-03 09:00:00 Job submitted from host: <192.0.2.1:9618>",
  "001 (001.000.000) 2025-03-03 09:01:00 Job executing on host: <192.0.2.2:9618>",
  "005 (001.000.000) 2025-03-03 10:00:00 Job terminated.\n\t(1) Normal termination (return value 0)",
  "",
].join("\n...\n");

export const report = (path: string) => jobtrail("report", path, "--format", "json");
export const timesOver = (slow: number, fast: number) => `${(slow / fast).toFixed(1)} times`;

/** One of HTCondor's own programs, run with no pool. */
export function condorTool(name: string, ...args: string[]): Command {
  if (!existsSync(join(TOOLS, name))) throw new Error("Install the peers: . .ci/tools.sh; install_htcondor");
  return ["env", "CONDOR_CONFIG=ONLY_ENV", join(TOOLS, name), ...args];
}

/** Its one job is over, so `has-pending-jobs` exits with 0. */
export function smallLog(): string {
  const path = join(SCRATCH, "small.log");
  writeFileSync(path, SMALL_LOG);
  return path;
}

export function offline(): void {
  const [log, large] = [poolLog(20_000), poolLog(200_000)];
  for (const each of [log, large]) checkReport(JSON.parse(run(report(each.path)).stdout), each);

  const { ours, python, grep } = inTurns(
    {
      ours: report(log.path),
      python: condorTool("python", "-c", PYTHON_READER, log.path),
      grep: ["grep", "-c", "^005 ", log.path],
    },
    3,
  );
  result(
    `\`report\` on 20,000 jobs (${megabytes(statSync(log.path).size)})`,
    `${ours.toFixed(2)} s; HTCondor's Python reader ${python.toFixed(2)} s, \`grep -c\` ${grep.toFixed(2)} s`,
  );

  const scale = inTurns({ once: report(log.path), tenfold: report(large.path) }, 3);
  const ratio = scale.tenfold / scale.once;
  result("Ten times that log", `${scale.tenfold.toFixed(2)} s, ${ratio.toFixed(1)} times as long`, [
    "11 times",
    ratio <= 11,
  ]);
  const peak = peakMemory(report(large.path));
  const perJob = peak / 200_000;
  result("Its memory", `${megabytes(peak)} in all, ${whole(perJob)} bytes a job`, ["1 KB", perJob < 1000]);

  const start = inTurns({ ours: jobtrail("has-pending-jobs", smallLog()), node: [process.execPath, "-e", "0"] }, 41);
  result(
    "`has-pending-jobs` on a small log",
    `${whole(start.ours * 1000)} ms, ${timesOver(start.ours, start.node)} \`node -e 0\``,
    ["twice", start.ours <= 2 * start.node],
  );
}
