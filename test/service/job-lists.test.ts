import { afterAll, beforeAll, expect, it } from "vitest";
import { Meter } from "../../bench/support/meter.ts";
import { startService } from "../support/service.ts";

const JOBS = 3000;
const FAILED = [700, 1310, 2999];
const RARE = [3, 1401];

/** PBS numbers from 9,300 on, so that they span blocks and lengths. Every tenth job is still running. */
function accounting(from: number, to: number) {
  return Array.from({ length: to - from }, (_, index) => {
    const at = from + index;
    const user = RARE.includes(at) ? "rare" : `user${at % 7}`;
    const facts = `user=${user} queue=batch ctime=1740960000 qtime=1740960000 start=1740960000 exec_host=n1/0`;
    if (at % 10 === 5) return `03/03/2025 00:00:00;S;${9300 + at}.srv;${facts}\n`;
    return `03/03/2025 01:00:00;E;${9300 + at}.srv;${facts} end=1740963600 Exit_status=${Number(FAILED.includes(at))}\n`;
  }).join("");
}

let service;
let meter;
let jobs;
beforeAll(async () => {
  service = await startService();
  meter = new Meter(service.services);
  await service.upload("h", "a/20250303", accounting(0, 800));
  await service.upload("h", "b/20250303", accounting(800, JOBS));
  await service.caughtUp();
  jobs = await service.all("/v1/jobs", "jobs");
}, 120_000);
afterAll(() => service.stop());

it.each([
  ["outcome=failed", FAILED],
  ["user=rare", RARE],
  ["site=nowhere", []],
])("gives all jobs with %s on the first page, without reading the others", async (filter, expected) => {
  let page;
  const { readUnits } = await meter.during(async () => {
    page = await service.get(`/v1/jobs?${filter}`);
  });
  expect(page.jobs.map(({ id }) => id)).toEqual(expected.map((at) => `${9300 + at}.srv`));
  expect(page.next).toBeNull();
  expect(readUnits).toBeLessThan(20);
});

it.each([
  ["state=Completed&limit=333", (job) => job.state === "Completed"],
  ["state=Running", (job) => job.state === "Running"],
  ["user=user3&limit=37", (job) => job.user === "user3"],
  ["user=user3&outcome=succeeded&limit=90", (job) => job.user === "user3" && job.outcome === "succeeded"],
])("pages through %s as through the whole list, both ways", async (filter, keep) => {
  expect(jobs).toHaveLength(JOBS);
  expect(await service.all(`/v1/jobs?${filter}`, "jobs")).toEqual(jobs.filter(keep));
  expect(await service.all(`/v1/jobs?${filter}&order=desc`, "jobs")).toEqual(jobs.filter(keep).reverse());
});
