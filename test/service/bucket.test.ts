import { PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { listObjects } from "../../lib/service/store/bucket.ts";

it("lists on past a page that is empty but not the last, as delete markers can make one", async () => {
  const backing = await startBacking();
  try {
    const { s3, settings } = backing.services;
    for (const Key of ["logs/host/deleted", "logs/host/kept"]) {
      await s3.send(new PutObjectCommand({ Bucket: settings.bucket, Key, Body: Buffer.from("x") }));
    }
    const hideDeleted = (next) => async (args) => {
      const result = await next({ ...args, input: { ...args.input, MaxKeys: 1 } });
      result.output.Contents = result.output.Contents.filter(({ Key }) => !Key.endsWith("deleted"));
      return result;
    };
    s3.middlewareStack.add(hideDeleted, { step: "initialize" });
    expect(await listObjects(backing.services, null)).toMatchObject({
      objects: [{ key: "logs/host/kept" }],
      next: null,
    });
  } finally {
    await backing.stop();
  }
});
