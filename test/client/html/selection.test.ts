import { expect, it, onTestFinished } from "vitest";
import { addressOf } from "../../../lib/client/address.ts";
import { Client } from "../../../lib/client/client.ts";
import { snapshotOf } from "../../../lib/client/html/snapshot.ts";
import { answerKey } from "../../../lib/client/html/snapshot-format.ts";
import { read } from "../../support/read.ts";
import { startService } from "../../support/service.ts";

const ran = (id: number, day: string) =>
  [
    `000 (${id}.000.000) 2025-03-${day} 09:00:00 Job submitted from host: <10.0.0.1:9618>`,
    `001 (${id}.000.000) 2025-03-${day} 09:01:00 Job executing on host: <10.0.0.2:9618>`,
    `005 (${id}.000.000) 2025-03-${day} 10:01:00 Job terminated.\n\t(1) Normal termination (return value 1)`,
    "",
  ].join("\n...\n");

it("keeps a report file to its window, from files and from the service alike", async () => {
  const log = ran(101, "03") + ran(102, "05") + ran(103, "07");
  const service = await startService();
  onTestFinished(service.stop);
  await service.upload("local", "job.log", log, { timezone: "UTC" });
  await service.caughtUp();
  const client = new Client(({ path }, params) => service.get(addressOf(path, params)));
  const window = { from: Date.UTC(2025, 2, 4, 6) / 1000, to: Date.UTC(2025, 2, 6) / 1000 };
  for (const source of [await read({ "job.log": log }), client]) {
    const { answers, jobs } = await snapshotOf(source, Math.floor(Date.now() / 1000), window);
    expect(Object.values(answers[answerKey("/v1/report")].sites)).toMatchObject([{ badJobs: 1 }]);
    expect(jobs).toMatchObject([{ id: expect.stringMatching(/^102/), runs: [{ seconds: 3600 }] }]);
  }
});
