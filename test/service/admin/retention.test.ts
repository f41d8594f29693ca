import { ScanCommand } from "@aws-sdk/client-dynamodb";
import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished } from "vitest";
import { logText, randomPool, submit, T0 } from "../../support/condor-log.ts";
import { startService } from "../../support/service.ts";

const DAY = 86_400;
const { text } = randomPool({ seed: 5, jobs: 20 });

async function serviceWithHistory(settings) {
  const clock = { ahead: 0 };
  const service = await startService({ settings, now: () => Date.now() / 1000 + clock.ahead });
  onTestFinished(service.stop);
  await service.upload("alpha", "job.log", text);
  await service.caughtUp();
  return {
    ...service,
    clock,
    ticks: async (query = "") => (await service.all(`/v1/changes${query}`, "ticks")).map(({ tick }) => tick),
    deleteExpired: () => service.runtime.backing.tables.deleteExpired(service.services.now()),
    async storedHistory() {
      const { Items } = await service.services.dynamo.send(
        new ScanCommand({ TableName: service.services.settings.reportsTable }),
      );
      return Items.filter(({ pk }) => /^(changes|moves)\//.test(pk.S)).length;
    },
  };
}

it("hides a tick once it expires, deletes it later, and changes no count", async () => {
  const { clock, get, request, ticks, upload, caughtUp, deleteExpired, storedHistory } = await serviceWithHistory({
    tickHistorySeconds: 7 * DAY,
  });
  const stored = await storedHistory();
  clock.ahead = 6 * DAY;
  await upload("alpha", "later.log", logText([submit("9000.0", T0)]));
  await caughtUp();
  const report = await get("/v1/report");
  expect(await ticks()).toEqual([2, 1]);

  clock.ahead = 8 * DAY;
  expect(await storedHistory()).toBe(2 * stored);
  for (const query of ["", "?host=alpha"]) {
    expect(await ticks(query)).toEqual([2]);
    expect((await request(`/v1/changes/1${query}`)).status).toBe(404);
  }
  await deleteExpired();
  expect(await storedHistory()).toBe(stored);
  expect((await get("/v1/changes/2")).states.Wait.entered).toMatchObject([{ id: "9000.0" }]);

  await upload("alpha", "copy.log", text);
  await caughtUp();
  expect(await get("/v1/report")).toEqual(report);
  expect(await ticks()).toEqual([2]);
});

it("keeps ticks by default, and counts nothing twice when a log that the bucket expired comes back years later", async () => {
  const { clock, get, ticks, upload, caughtUp, deleteExpired, s3, connection } = await serviceWithHistory({});
  const report = await get("/v1/report");
  await s3.send(new DeleteObjectCommand({ Bucket: connection.bucket, Key: "logs/alpha/job.log" }));
  clock.ahead = 1000 * DAY;
  await deleteExpired();
  await caughtUp();
  expect(await get("/v1/report")).toEqual(report);

  await upload("alpha", "job.log", text);
  await caughtUp();
  expect(await get("/v1/report")).toEqual(report);
  expect(await ticks()).toEqual([1]);
});
