import { expect, it, onTestFinished } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { refillStep } from "../../lib/service/aggregate/refill.ts";
import { TICK_LIMITS } from "../../lib/service/aggregate/select.ts";
import { advance } from "../../lib/service/aggregate/tick.ts";
import { finishBatch } from "../../lib/service/ingest/finish-batch.ts";
import { writeCursor } from "../../lib/service/store/cursors.ts";
import { entityPartitions } from "../../lib/service/store/entities.ts";
import { noteUpload } from "../../lib/service/store/hosts.ts";
import { refillingHosts } from "../../lib/service/store/refills.ts";
import { tableOf } from "../../lib/service/store/table.ts";
import { entityTypeNamed } from "../../lib/systems/index.ts";

it("says that a host is refilling until a tick has taken its last step, and tells alerts of nothing", async () => {
  const { services, stop } = await startBacking();
  onTestFinished(stop);
  const pieces = ["1.0", "2.0", "3.0"].map((id) => ({ kind: "condor", id, facts: [{ code: 0, at: 1.7e9 }], tail: [] }));
  const batch = { host: "old", site: null, source: { path: "log", version: 1, rereads: 0 }, committed: 0, pieces };
  await noteUpload(services, "old", 1);
  await noteUpload(services, "new", 1);
  await finishBatch(services, await writeCursor(services, { pk: "join/old", sk: "log" }, null, { file: null, batch }));
  await advance(services, TICK_LIMITS, []);
  const table = tableOf(services, "jobs");
  const itemsIn = async (partitions) =>
    (await Promise.all(partitions.map((partition) => table.all({ partition })))).flat();
  const jobs = () => itemsIn(entityPartitions(entityTypeNamed("condor"), "old"));
  for (const item of [...(await jobs()), await table.get({ pk: "hosts", sk: "old" })])
    await table.put({ ...item, format: 1 });

  const news = [];
  for (const refilled of [2, 3]) {
    expect(await refillStep(services, 2, () => true)).toBe(true);
    expect(await refillStep(services, 2, () => true)).toBe(false);
    expect((await jobs()).filter(({ format }) => format === 2)).toHaveLength(refilled);
    expect(await refillingHosts(services)).toEqual(["old"]);
    await advance(services, TICK_LIMITS, [async (_, { changed }) => news.push(changed.size)]);
  }
  expect(await refillingHosts(services)).toEqual([]);
  expect(news).toEqual([0, 0]);
});
