import { expect, it } from "vitest";
import { rotationCaveats } from "../../lib/systems/condor/caveats.ts";
import { pausedService } from "../sync/in-process.ts";
import { end, header, rotate, start } from "../sync/rotating-log.ts";

it("loses no job of a global log that rotates every three minutes while ingest is paused for an hour", async () => {
  const service = await pausedService();
  const host = service.host("ap");
  host.append("EventLog", header(1) + start(1));
  for (let minute = 1; minute <= 60; minute++) {
    host.append("EventLog", end(minute));
    if (minute % 3 === 0) rotate(host, minute / 3 + 1);
    if (minute < 60) host.append("EventLog", start(minute + 1));
    await host.sync();
  }
  expect(await host.keys()).toHaveLength(21);
  await service.catchUp();
  expect((await host.jobs()).map(({ state }) => state)).toEqual(Array(60).fill("Completed"));
  expect(await rotationCaveats({ dataset: service.dataset, hosts: ["ap"] })).toEqual([]);
});
