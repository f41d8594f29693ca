import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { vi } from "vitest";
import { closeServer, listen } from "../../lib/serve/listen.ts";
import { toolPath } from "./moto.ts";

/** Starts MinIO, a strict S3, on a free loopback port, with one empty bucket. */
export async function startMinio(bucket = "jobtrail") {
  const credentials = { accessKeyId: "minio-test", secretAccessKey: "minio-test-secret" };
  const folder = mkdtempSync(join(tmpdir(), "jobtrail-minio-"));
  const probe = createServer();
  const endpoint = await listen(probe, {});
  await closeServer(probe);
  const server = spawn(toolPath("minio", "minio"), ["server", folder, "--address", new URL(endpoint).host, "--quiet"], {
    env: {
      HOME: folder,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    },
    stdio: "ignore",
  });
  const s3 = new S3Client({ endpoint, region: "us-east-1", credentials: { ...credentials }, forcePathStyle: true });
  const stop = async () => {
    s3.destroy();
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    await vi.waitFor(() => s3.send(new CreateBucketCommand({ Bucket: bucket })), { timeout: 60_000, interval: 100 });
  } catch (error) {
    await stop();
    throw error;
  }
  return { endpoint, credentials, bucket, s3, stop };
}
