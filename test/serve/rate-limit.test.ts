import { expect, it } from "vitest";
import { startService } from "../support/service.ts";

it("refuses API requests past its rate, names the limit, and answers again as time passes", async () => {
  let now = Date.now() / 1000;
  const service = await startService({ now: () => now, apiRequestsPerSecond: 2 });
  const statuses = async (count) => {
    const all = [];
    while (all.length < count) all.push((await service.request("/v1/health")).status);
    return all;
  };
  try {
    expect(await statuses(5)).toEqual([200, 200, 200, 200, 429]);
    expect((await (await service.request("/v1/report")).json()).detail).toContain("2 requests a second");
    now += 1;
    expect(await statuses(3)).toEqual([200, 200, 429]);
  } finally {
    await service.stop();
  }
});
