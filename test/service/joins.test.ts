import { expect, it, onTestFinished } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { TICK_LIMITS } from "../../lib/service/aggregate/select.ts";
import { advance } from "../../lib/service/aggregate/tick.ts";
import { runJoin } from "../../lib/service/ingest/derive.ts";
import { startService } from "../support/service.ts";
import { UUID, workflowFiles } from "../support/workflow.ts";

it("counts a join's own bug for the alarm and goes on, but retries after any other failure", async () => {
  const { services, counts, stop } = await startBacking();
  const joinThat = (derive) => ({ name: "test", watches: [], derive });
  try {
    await runJoin(
      services,
      joinThat((changed) => changed[0].id),
      "host",
      [],
    );
    expect(counts.get("IngestFailures")).toBe(1);
    const throttled = joinThat(() => Promise.reject(new Error("Throttled")));
    await expect(runJoin(services, throttled, "host", [])).rejects.toThrow("Throttled");
  } finally {
    await stop();
  }
});

it("spreads a workflow's joins over ticks of bounded size, and ends with every node joined", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  const nodes = Array.from({ length: 12 }, (_, at) => ({ name: `step${at}`, attempts: [{}] }));
  const files = Object.entries(workflowFiles({ nodes })).filter(([path]) => !/\/|\.dagman\.out$/.test(path));
  for (const [path, text] of files) await service.upload("h", path, text);
  await service.ingested();
  const completed = async () => (await service.all(`/v1/workflows/${UUID}/nodes?state=Completed`, "nodes")).length;
  const counts = [0];
  while (await advance(service.services, { ...TICK_LIMITS, joined: 5 }, []))
    counts.push(await completed().catch(() => 0));
  expect(Math.max(...counts.map((count, at) => count - (counts[at - 1] ?? 0)))).toBeLessThanOrEqual(5);
  expect(counts.at(-1)).toBe(12);
});
