import { randomBytes } from "node:crypto";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { type Backing, startBacking } from "../../lib/serve/backing.ts";
import { memoryBlobs } from "../../lib/serve/s3/blobs.ts";
import { Contents } from "../../lib/serve/s3/contents.ts";
import { send, sign } from "./raw-request.ts";

const object = { Bucket: "jobtrail", Key: "logs/h/job.log" };
let folder: string;
let backing: Backing;
let s3: S3;
const start = async () => {
  backing = await startBacking({ folder });
  s3 = new S3({ endpoint: backing.endpoint, credentials: { ...backing.credentials }, forcePathStyle: true });
};
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "jobtrail-"));
  await start();
});
afterEach(() => backing.stop().then(() => rm(folder, { recursive: true })));

const blobSizes = () =>
  readdirSync(join(folder, "jobtrail.objects"))
    .map((name) => statSync(join(folder, "jobtrail.objects", name)).size)
    .sort((a, b) => a - b);
const expectBlobs = (sizes) => vi.waitFor(() => expect(blobSizes()).toEqual(sizes), 10_000);

it("stores only the new bytes of an append, and frees them all with the object", async () => {
  const size = 5 * 1024 * 1024;
  await s3.putObject({ ...object, Body: randomBytes(size) });
  const upload = { ...object, UploadId: (await s3.createMultipartUpload(object)).UploadId };
  const copied = await s3.uploadPartCopy({ ...upload, PartNumber: 1, CopySource: `jobtrail/${object.Key}` });
  const added = await s3.uploadPart({ ...upload, PartNumber: 2, Body: "tail" });
  const Parts = [copied.CopyPartResult, added].map(({ ETag }, at) => ({ ETag, PartNumber: at + 1 }));
  await s3.completeMultipartUpload({ ...upload, MultipartUpload: { Parts } });
  writeFileSync(join(folder, "jobtrail.objects", "left-by-a-crash"), "x");
  await backing.stop().then(start);
  await expectBlobs([4, size]);
  expect(await (await s3.getObject({ ...object, Range: "bytes=-4" })).Body.transformToString()).toBe("tail");
  await s3.deleteObject(object);
  await expectBlobs([]);
});

it("keeps an object that is appended to very often in few pieces", async () => {
  const blobs = memoryBlobs();
  const contents = new Contents(blobs);
  let whole = "x".repeat(10_000);
  let { content } = await contents.write([Buffer.from(whole)]);
  const [first] = content;
  for (let line = 0; line < 500; line++) {
    whole += `${line}\n`;
    const joined = [...content, ...(await contents.write([Buffer.from(`${line}\n`)])).content];
    content = await contents.compact(joined);
    contents.release(joined);
  }
  let read = "";
  for await (const chunk of contents.read(content)) read += chunk;
  expect(read).toBe(whole);
  expect(content[0]).toEqual(first);
  expect(content.length).toBeLessThanOrEqual(64);
  expect(await blobs.list()).toHaveLength(content.length);
});

it("keeps the old object and announces nothing when a client leaves halfway", async () => {
  await s3.putObject({ ...object, Body: "old" });
  const { path, headers } = sign(backing, { method: "PUT", path: `/jobtrail/${object.Key}`, body: "x".repeat(100) });
  const upload = request(backing.endpoint, { method: "PUT", path, headers: { ...headers, "content-length": 100 } });
  upload.on("error", () => {}).write("x".repeat(50));
  await expectBlobs([3, 50]);
  upload.destroy();
  await expectBlobs([3]);
  expect(await (await s3.getObject(object)).Body.transformToString()).toBe("old");
  expect(backing.queue.messages.size).toBe(1);
});

// Not in the contract suite: MinIO makes the writer wait for the reader.
it("finishes a read with the version that it began, and frees that version afterwards", async () => {
  const old = randomBytes(16 * 1024 * 1024);
  await s3.putObject({ ...object, Body: old });
  const reading = await s3.getObject(object);
  await s3.putObject({ ...object, Body: "new" });
  expect(old.equals(await reading.Body.transformToByteArray())).toBe(true);
  await expectBlobs([3]);
});

it("lets one of several racing conditional writes win", async () => {
  const racers = Array.from({ length: 8 }, () => s3.putObject({ ...object, Body: "x", IfNoneMatch: "*" }));
  expect((await Promise.allSettled(racers)).filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await expectBlobs([1]);
});

it.each([
  ["a long key", { path: `/jobtrail/${"k".repeat(1025)}` }, "KeyTooLongError"],
  ["a key that is not UTF-8", { path: "/jobtrail/%E9" }, "InvalidURI"],
  ["much metadata", { headers: { "x-amz-meta-note": "x".repeat(2048) } }, "MetadataTooLarge"],
  ["a body over 5 GiB", { headers: { "content-length": 6 * 1024 ** 3 } }, "EntityTooLarge"],
  ["a call that it lacks", { query: "acl=" }, "NotImplemented"],
  ["a write at an offset", { headers: { "x-amz-write-offset-bytes": 3 } }, "NotImplemented"],
  ["endless XML", { method: "POST", query: "uploadId=1", body: "<a>".repeat(1_500_000) }, "MaxMessageLengthExceeded"],
  ["deep XML", { method: "POST", query: "uploadId=1", body: "<a>".repeat(1_000_000) }, "MalformedXML"],
])("refuses %s and stores nothing", async (_what, change, code) => {
  expect((await send(sign(backing, { method: "PUT", path: "/jobtrail/key", ...change }))).code).toBe(code);
  expect(blobSizes()).toEqual([]);
});
