import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { jobtrail } from "../support/cli.ts";
import { startService } from "../support/service.ts";
import { mirrorOf } from "../sync/sync-support.ts";

it("sends packed logs and the logs in an archive so that the service reads them, and only once", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  const names = ["nested.tar.xz", "two-streams.bz2", "two-streams.xz", "two-streams.zst"];
  const files = names.map((name) => [name, readFileSync(new URL(`../parse/packed/${name}`, import.meta.url))]);
  const mirror = mirrorOf(service, Object.fromEntries(files));
  // Sync remembers only files that have settled.
  await sleep(2100);
  expect(await mirror.sync()).toMatchObject({ code: 0, stderr: "" });
  await service.caughtUp();
  const listed = await service.all("/v1/files", "files");
  expect(listed.map(({ path, status }) => `${path} ${status}`)).toEqual(
    ["nested.tar.xz/logs/one.xz", "nested.tar.xz/logs/two", ...names.slice(1)].map((path) => `${path} read`),
  );
  const offline = await jobtrail(["report", mirror.folder, "--host", mirror.host, "--format", "json"]);
  expect(await service.get("/v1/report")).toEqual(JSON.parse(offline.stdout));
  expect(JSON.parse(offline.stdout)).toMatchObject({ counts: { Completed: 80 }, caveats: [] });
  expect((await mirror.sync()).stdout).toBe("Sent 0 files (0 B); 5 unchanged\n");
});
