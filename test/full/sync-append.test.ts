import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { folderWith } from "../support/cli.ts";
import { randomPool } from "../support/condor-log.ts";
import { startMinio } from "../support/minio.ts";
import { countingRelay, mirrorOf, storeOf } from "../sync/sync-support.ts";

async function startOurs() {
  const backing = await startBacking({ folder: folderWith() });
  return { ...backing, s3: backing.services.s3, bucket: backing.services.settings.bucket };
}

it.each([
  ["our endpoint", startOurs],
  ["MinIO", startMinio],
])("appending 20 KB to a 100 MB log sends under 100 KB to %s", async (name, start) => {
  const server = await start();
  onTestFinished(server.stop);
  const { text } = randomPool({ jobs: 500 });
  const path = "a b+c%20&é/job.log";
  const mirror = mirrorOf(storeOf(server), { [path]: Buffer.alloc(100e6, text) });
  const file = join(mirror.folder, path);
  const relay = await countingRelay(server.endpoint);
  const sync = () => mirror.sync([], { AWS_ENDPOINT_URL: relay.endpoint });
  expect(await sync()).toMatchObject({ code: 0, stderr: "" });
  expect(relay.bytes).toBeGreaterThan(100e6);

  // The second append copies an object that is itself a copy and a part.
  for (const round of [1, 2]) {
    appendFileSync(file, text.slice(0, 20_000));
    relay.bytes = 0;
    expect(await sync()).toMatchObject({ code: 0, stderr: "" });
    console.log(`${name}, append ${round}: ${relay.bytes} bytes sent, headers included`);
    expect(relay.bytes).toBeLessThan(100_000);
    expect((await mirror.object(path)).bytes.equals(readFileSync(file))).toBe(true);
  }
  expect((await sync()).stdout).toContain("1 unchanged");
});
