import { expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { runJoin } from "../../lib/service/ingest/derive.ts";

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
