import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../scripts/build/paths.ts";
import { run } from "./processes.ts";

const GENERATOR = join(ROOT, "bench/support/big-condor-log.mjs");

export const SCRATCH = mkdtempSync(join(tmpdir(), "jobtrail-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

export interface PoolLog {
  path: string;
  /** The generator's own totals, which every timed answer is checked against. */
  truth: { states: Record<string, number>; sites: Record<string, Record<string, number>> };
}

const logs = new Map<number, PoolLog>();

/** A text log of interleaved jobs, about 5.5 KB each, with a job ad after every event. */
export function poolLog(jobs: number): PoolLog {
  const path = join(SCRATCH, `pool-${jobs}.log`);
  const log = logs.get(jobs) ?? {
    path,
    truth: JSON.parse(run([process.execPath, GENERATOR, String(jobs), path]).stdout),
  };
  logs.set(jobs, log);
  return log;
}

export function checkReport(
  report: { counts: Record<string, number>; sites: PoolLog["truth"]["sites"] },
  { truth }: PoolLog,
) {
  const agrees = (got: Record<string, number> | undefined, wanted: Record<string, number>) =>
    Object.entries(wanted).every(([name, amount]) => got?.[name] === amount);
  const sitesAgree = Object.entries(truth.sites).every(([site, sums]) => agrees(report.sites[site], sums));
  if (!agrees(report.counts, truth.states) || !sitesAgree)
    throw new Error("The report differs from the generator's totals");
}
