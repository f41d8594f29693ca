import { expect, it, onTestFinished } from "vitest";
import { Meter } from "../../bench/support/meter.ts";
import { RUNS_BY_MACHINE, RUNS_BY_SITE } from "../../lib/core/job-aggregates.ts";
import { TotalsDelta } from "../../lib/core/totals-delta.ts";
import { startBacking } from "../../lib/serve/backing.ts";
import { addToTotals } from "../../lib/service/aggregate/add-to-totals.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";

const DAY = 86_400;
const T0 = Date.UTC(2025, 2, 3) / 1000;

async function start() {
  const { services, stop } = await startBacking();
  onTestFinished(stop);
  return { services, meter: new Meter(services), dataset: storedDataset(services) };
}

function glideins(day: number, count: number, goodJobs = 1) {
  const delta = new TotalsDelta();
  for (let at = 0; at < count; at++) {
    const row = { system: "condor", site: "Grid", machine: `glidein-${day}-${Math.imul(at, 0x9e3779b1) >>> 0}` };
    delta.add(RUNS_BY_MACHINE, T0 + day * DAY, row, { goodJobs });
  }
  return delta.toPages();
}

it("keeps every machine, at a cost to a tick that does not grow with their number", async () => {
  const { services, meter, dataset } = await start();
  const tick = (number: number, pages) => addToTotals(services, number, "pool", pages);
  await tick(1, glideins(1, 3500));
  const early = await meter.during(() => tick(2, glideins(2, 10)));
  await tick(3, glideins(3, 35_000));
  const late = await meter.during(() => tick(4, glideins(4, 10)));
  expect(late.writeUnits).toBeLessThan(1.5 * early.writeUnits);

  // Two workers take back rows of full items, a third repeats that, and a fourth is a tick behind.
  const pages = [...glideins(1, 3500, -1), ...glideins(5, 2000)];
  await Promise.all([tick(5, pages), tick(5, pages.toReversed())]);
  await tick(5, pages);
  await tick(6, glideins(1, 100));
  await tick(5, pages);
  for (const window of [{}, { from: T0 }]) {
    const rows = await dataset.totals(RUNS_BY_MACHINE, { hosts: ["pool"], window, by: ["machine"] });
    expect(rows.length).toBe(37_120);
    expect(new Set(rows.map(({ sums }) => sums.goodJobs))).toEqual(new Set([1]));
  }
});

it("finds a system's first and last day without reading the days between", async () => {
  const { services, meter, dataset } = await start();
  const delta = new TotalsDelta();
  for (let day = 0; day < 300; day++)
    delta.add(RUNS_BY_SITE, T0 + day * DAY, { system: day < 290 ? "pbs" : "slurm", site: "a" }, { goodJobs: 1 });
  await addToTotals(services, 1, "pool", delta.toPages());
  const days = async (only: "first" | "last", system: string) => {
    const rows = await dataset.totals(RUNS_BY_SITE, { hosts: ["pool"], where: { system }, step: "day", only });
    return rows.map(({ start }) => (start - T0) / DAY);
  };
  const { readUnits } = await meter.during(async () => {
    expect([await days("first", "pbs"), await days("last", "pbs")]).toEqual([[0], [289]]);
  });
  expect(readUnits).toBeLessThan(6);
  expect([await days("first", "slurm"), await days("last", "condor")]).toEqual([[290], []]);
});
