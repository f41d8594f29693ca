import { expect, it, onTestFinished } from "vitest";
import { RUNS_BY_MACHINE, RUNS_BY_SITE } from "../../lib/core/job-aggregates.ts";
import { TotalsDelta } from "../../lib/core/totals-delta.ts";
import { machineDetail } from "../../lib/questions/machine.ts";
import { siteReport } from "../../lib/questions/report.ts";
import { startBacking } from "../../lib/serve/backing.ts";
import { addToTotals } from "../../lib/service/aggregate/add-to-totals.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { tableOf } from "../../lib/service/store/table.ts";

const DAY = 86_400;
const T0 = Date.UTC(2025, 2, 3) / 1000;

it("stops summing machines over all time once there are too many, and reports the last week's", async () => {
  const { services, stop } = await startBacking();
  onTestFinished(stop);
  const tick = (number: number, day: number, machines: number) => {
    const delta = new TotalsDelta();
    for (let at = 0; at < machines; at++) {
      const row = { system: "condor", site: "Grid", machine: `glidein-${day}-${at}` };
      for (const aggregate of [RUNS_BY_MACHINE, RUNS_BY_SITE])
        delta.add(aggregate, T0 + day * DAY, row, { goodJobs: 1 });
    }
    return addToTotals(services, number, "pool", delta.toPages());
  };
  const dataset = storedDataset(services);
  await tick(1, 0, 15_000);
  await tick(2, 30, 100);
  const shards = await tableOf(services, "reports").all({ partition: "sheet/machines/pool/all" });
  expect(shards.map(({ version }) => version)).toEqual(Array(16).fill(1));

  expect(await siteReport(dataset, ["pool"])).toMatchObject({
    total: { goodJobs: 15_100 },
    machineCount: 100,
    caveats: [{ kind: "recent-machines", message: expect.stringContaining("2025-03-27") }],
  });
  const old = await machineDetail(dataset, ["pool"], T0, "glidein-0-7", { from: T0, to: T0 + DAY });
  expect(old).toMatchObject({ total: { goodJobs: 1 }, caveats: [] });
});
