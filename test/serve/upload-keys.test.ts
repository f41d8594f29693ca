import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { afterAll, expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { createUploadKey, listUploadKeys, revokeUploadKey } from "../../lib/serve/upload-keys.ts";
import { send, sign } from "./raw-request.ts";

const backing = await startBacking();
afterAll(() => backing.stop());
const { endpoint, services } = backing;
const keys = { dynamo: services.dynamo, credentials: backing.credentials };
const config = (credentials) => ({ endpoint, credentials: { ...credentials }, forcePathStyle: true });
const credentials = await createUploadKey(keys, "alice");
const alice = new S3(config(credentials));
const admin = new S3(config(backing.credentials));
const Bucket = "jobtrail";
const theirs = { Bucket, Key: "logs/bob/job.log" };
const ours = { Bucket, Key: "logs/alice/job.log" };
await admin.putObject({ ...theirs, Body: "bob's" });
await alice.putObject({ ...ours, Body: "alice's" });
const { UploadId } = await alice.createMultipartUpload(ours);
const theirUpload = { UploadId: (await admin.createMultipartUpload(theirs)).UploadId, PartNumber: 1 };

it("lets a host read, list and copy under its own prefix", async () => {
  await alice.uploadPartCopy({ ...ours, UploadId, PartNumber: 1, CopySource: `${Bucket}/${ours.Key}` });
  expect(await (await alice.getObject(ours)).Body.transformToString()).toBe("alice's");
  expect((await alice.listObjectsV2({ Bucket, Prefix: "logs/alice/" })).Contents).toMatchObject([{ Key: ours.Key }]);
});

const CopySource = `${Bucket}/${theirs.Key}`;
it.each([
  ["write to another host", () => alice.putObject({ ...theirs, Body: "x" })],
  ["write to a host whose name starts alike", () => alice.putObject({ Bucket, Key: "logs/alice2/x", Body: "x" })],
  ["write outside logs/", () => alice.putObject({ Bucket, Key: "alice/x", Body: "x" })],
  ["read another host", () => alice.getObject(theirs)],
  ["list the bucket", () => alice.listObjectsV2({ Bucket })],
  ["list without the closing slash", () => alice.listObjects({ Bucket, Prefix: "logs/alice" })],
  ["copy from another host", () => alice.copyObject({ ...ours, CopySource })],
  ["copy to another host", () => alice.copyObject({ ...theirs, CopySource: `${Bucket}/${ours.Key}` })],
  ["copy a part from another host", () => alice.uploadPartCopy({ ...ours, UploadId, PartNumber: 1, CopySource })],
  ["start an upload for another host", () => alice.createMultipartUpload(theirs)],
  ["add to another host's upload", () => alice.uploadPart({ ...theirs, ...theirUpload, Body: "x" })],
  ["delete", () => alice.deleteObject(ours)],
  ["delete many", () => alice.deleteObjects({ Bucket, Delete: { Objects: [{ Key: theirs.Key }] } })],
  ["read a table", () => new DynamoDB(config(credentials)).scan({ TableName: services.settings.accessTable })],
  ["take from the queue", () => new SQS(config(credentials)).receiveMessage({ QueueUrl: services.settings.queueUrl })],
])("does not let a host %s", async (_what, call) => {
  await expect(call()).rejects.toMatchObject({ name: "AccessDenied" });
});

it("does not let a host reach another's upload or listing through its own prefix", async () => {
  await expect(alice.uploadPart({ ...ours, ...theirUpload, Body: "x" })).rejects.toMatchObject({
    name: "NoSuchUpload",
  });
  const ContinuationToken = Buffer.from("logs/bob/").toString("base64url");
  expect((await alice.listObjectsV2({ Bucket, Prefix: "logs/alice/", ContinuationToken })).KeyCount).toBe(0);
});

it("takes dots in a key as text", async () => {
  const put = (path) => send(sign({ endpoint, credentials }, { method: "PUT", path, body: "dots" }));
  expect((await put("/jobtrail/logs/alice/../bob/job.log")).status).toBe(200);
  expect(await (await admin.getObject(theirs)).Body.transformToString()).toBe("bob's");
  expect((await admin.listObjectsV2({ Bucket, Prefix: "logs/alice/../" })).KeyCount).toBe(1);
});

it("refuses a copy source that was added after signing", async () => {
  const request = sign({ endpoint, credentials }, { method: "PUT", path: "/jobtrail/logs/alice/copy" });
  request.headers["x-amz-copy-source"] = `${Bucket}/${ours.Key}`;
  expect((await send(request)).text).toContain("x-amz-copy-source is not signed");
});

it("refuses a key from the moment it is revoked", async () => {
  const key = await createUploadKey(keys, "carol");
  const put = () => new S3(config(key)).putObject({ Bucket, Key: "logs/carol/x", Body: "x" });
  await put();
  expect((await listUploadKeys(keys)).map(({ host }) => host).sort()).toEqual(["alice", "carol"]);
  expect([await revokeUploadKey(keys, key.accessKeyId), await revokeUploadKey(keys, "")]).toEqual([true, false]);
  await expect(put()).rejects.toMatchObject({ name: "InvalidAccessKeyId" });
});
