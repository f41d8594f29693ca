/**
 * What one more `qstat` listing of the same jobs costs the service, half of them running.
 *
 *   npx tsx bench/pbs-listing.ts [JOBS]
 */
import assert from "node:assert/strict";
import { Meter } from "./support/meter.ts";
import { startService } from "./support/service.ts";

const START = 1_740_960_000;
const jobs = Number(process.argv[2] ?? 5000);

function listing(elapsed: number): string {
  const entries = Array.from({ length: jobs }, (_, job) => {
    const queued = {
      Job_Name: `fit${job}`,
      Job_Owner: `user${job % 40}@login`,
      job_state: "Q",
      queue: "work",
      ctime: START - 9000 + job,
    };
    const wall = elapsed + job;
    const used = {
      walltime: wall,
      cput: wall * 4 - ((job * 7919) % 300),
      mem: `${1_000_000 + ((job * 104_729 + elapsed) % 999_983)}kb`,
    };
    const running = { job_state: "R", stime: START - job, exec_host: `n${job % 500}/0*4`, resources_used: used };
    return [`${1_000_000 + job}.pbs01`, job % 2 ? queued : { ...queued, ...running }];
  });
  return JSON.stringify(
    { timestamp: START + elapsed, pbs_version: "23.06.06", pbs_server: "pbs01", Jobs: Object.fromEntries(entries) },
    null,
    "\t",
  );
}

const service = await startService();
try {
  const meter = new Meter(service.runtime.services);
  for (const elapsed of [300, 600, 900]) {
    const { writeUnits, readUnits } = await meter.during(async () => {
      await service.upload("pbs01/qstat.json", listing(elapsed));
      await service.catchUp();
    });
    assert.equal((await service.get("/v1/jobs?state=Running&limit=1")).jobs[0].wallSeconds, elapsed);
    console.log(`${jobs} jobs after ${elapsed} s: ${writeUnits} write units, ${readUnits} read units`);
  }
} finally {
  await service.stop();
}
