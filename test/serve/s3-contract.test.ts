import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBacking } from "../../lib/serve/backing.ts";
import { s3Contract } from "./s3-contract.ts";

s3Contract(async () => {
  const folder = await mkdtemp(join(tmpdir(), "jobtrail-"));
  const backing = await startBacking({ folder });
  return { ...backing, stop: () => backing.stop().then(() => rm(folder, { recursive: true })) };
});
