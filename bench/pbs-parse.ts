/**
 * How fast PBS accounting logs are read, in MB for each second of CPU time (all threads, so garbage collection too).
 *
 *   npx tsx bench/pbs-parse.ts [JOBS]
 *
 * That is bytes in memory to typed records, which are then dropped: format detection, lines, stamps, and every
 * attribute that jobtrail uses. reports.ts times the whole command.
 */

import assert from "node:assert/strict";
import { cpus } from "node:os";
import { Scan } from "../lib/parse/scan.ts";
import { FORMATS } from "../lib/systems/index.ts";
import { pbsJobs } from "../lib/systems/pbs/model/job-type.ts";
import { UTC } from "../lib/util/zone.ts";
import { type PbsLog, pbsLog } from "./pbs-log.ts";

const CHUNK_BYTES = 256 * 1024;
const ROUNDS = 5;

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

/** Buffers only, so that the generator's strings do not slow the garbage collector down while we measure. */
function generate(dialect: "pro" | "torque", jobs: number) {
  const { files, totals } = pbsLog({ jobs, dialect });
  return { totals, files: Array.from(files.values(), (text) => Buffer.from(text)) };
}

const jobs = Number(process.argv[2] ?? 100_000);
console.log(`${cpus()[0]?.model}, Node ${process.version}; ${jobs} jobs, median of ${ROUNDS} rounds`);
for (const dialect of ["pro", "torque"] as const) {
  const { files, totals } = generate(dialect, jobs);
  const megabytes = files.reduce((sum, bytes) => sum + bytes.length, 0) / 1e6;
  const rate = megabytes / median(Array.from({ length: ROUNDS }, () => parseSeconds(files, totals)));
  console.log(`${dialect}: ${megabytes.toFixed(0)} MB, ${totals.records} records; ${rate.toFixed(0)} MB/s`);
}
