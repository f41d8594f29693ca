/**
 * How fast PBS accounting logs are read, in MB for each second of CPU time (all threads, so garbage collection too).
 *
 *   npx tsx bench/pbs-parse.ts [JOBS]
 *
 * "parse" is bytes in memory to typed records, which are then dropped: format detection, lines, stamps, and every
 * attribute that jobtrail uses. "report" is the whole `jobtrail report` process on the same files, from start to exit.
 */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Scan } from "../lib/parse/scan.ts";
import { FORMATS } from "../lib/systems/index.ts";
import { pbsJobs } from "../lib/systems/pbs/model/job-type.ts";
import { UTC } from "../lib/util/zone.ts";
import { DIST } from "../scripts/build/paths.ts";
import { ensureBuilt } from "../scripts/build/targets.ts";
import { type PbsLog, pbsLog } from "./pbs-log.ts";

const CHUNK_BYTES = 256 * 1024;
const ROUNDS = 5;
const USAGE_AT_EXIT = `data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))`;

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function parseSeconds(files: readonly Buffer[], totals: PbsLog["totals"]): number {
  const before = process.cpuUsage();
  let records = 0;
  const sink = {
    fact: (type: unknown) => {
      if (type === pbsJobs) records++;
    },
    problem: () => assert.fail("the log has a problem"),
  };
  for (const bytes of files) {
    const scan = new Scan(FORMATS, { path: "log", zone: UTC, modified: 0 }, sink);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) scan.push(bytes.subarray(at, at + CHUNK_BYTES));
    scan.end();
    scan.finish();
  }
  const { user, system } = process.cpuUsage(before);
  assert.equal(records, totals.records);
  return (user + system) / 1e6;
}

function reportSeconds(folder: string, totals: PbsLog["totals"]): number {
  const command = [join(DIST, "cli.js"), "report", folder, "--timezone", "UTC", "--format", "json"];
  const { stdout, stderr } = spawnSync(process.execPath, ["--import", USAGE_AT_EXIT, ...command], { encoding: "utf8" });
  const { goodJobs, badJobs, badRuns } = JSON.parse(stdout).total;
  assert.deepEqual([goodJobs, badJobs, badRuns], [totals.succeeded, totals.failed, totals.failed + totals.reruns]);
  const { userCPUTime, systemCPUTime } = JSON.parse(stderr);
  return (userCPUTime + systemCPUTime) / 1e6;
}

/** Buffers only, so that the generator's strings do not slow the garbage collector down while we measure. */
function generate(dialect: "pro" | "torque", jobs: number, folder: string) {
  const { files, totals } = pbsLog({ jobs, dialect });
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
  return { totals, files: Array.from(files.values(), (text) => Buffer.from(text)) };
}

await ensureBuilt(["command"]);
const jobs = Number(process.argv[2] ?? 100_000);
console.log(`${cpus()[0]?.model}, Node ${process.version}; ${jobs} jobs, median of ${ROUNDS} rounds`);
for (const dialect of ["pro", "torque"] as const) {
  const folder = mkdtempSync(join(tmpdir(), "jobtrail-bench-"));
  try {
    const { files, totals } = generate(dialect, jobs, folder);
    const megabytes = files.reduce((sum, bytes) => sum + bytes.length, 0) / 1e6;
    const rate = (seconds: () => number) => (megabytes / median(Array.from({ length: ROUNDS }, seconds))).toFixed(0);
    const parse = rate(() => parseSeconds(files, totals));
    const report = rate(() => reportSeconds(folder, totals));
    console.log(
      `${dialect}: ${megabytes.toFixed(0)} MB, ${totals.records} records; parse ${parse} MB/s, report ${report} MB/s`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
