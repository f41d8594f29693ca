import { createHash, randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { S3 } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { send, sign, signChunked } from "./raw-request.ts";

const Bucket = "jobtrail";
const MIB = 1024 * 1024;
const md5 = (bytes, encoding = "hex") => createHash("md5").update(bytes).digest(encoding);
const refusal = (call) =>
  call.then(
    () => "accepted",
    (error) => `${error.$metadata?.httpStatusCode} ${error.name}`,
  );

/** What our endpoint and MinIO must both do. `start` gives `{endpoint, credentials, stop}` with an empty bucket. */
export function s3Contract(start) {
  let store: Awaited<ReturnType<typeof start>>;
  let s3: S3;
  // MinIO hangs up after it refuses a write, and with no retries the next call would fail on that connection.
  const config = { forcePathStyle: true, maxAttempts: 1, requestHandler: { httpAgent: { keepAlive: false } } };
  const client = (credentials) => new S3({ ...config, endpoint: store.endpoint, credentials: { ...credentials } });
  beforeAll(async () => {
    store = await start();
    s3 = client(store.credentials);
  });
  afterAll(() => store.stop());

  const put = (Key, Body, more = {}) => s3.putObject({ Bucket, Key, Body, ...more });
  const bytes = async (Key, more = {}) =>
    Buffer.from(await (await s3.getObject({ Bucket, Key, ...more })).Body.transformToByteArray());
  const text = async (Key, more = {}) => (await bytes(Key, more)).toString();
  const raw = (request) => send(sign(store, { method: "PUT", ...request }));

  describe("objects", () => {
    it("gives back bytes, metadata and the MD5 as ETag", async () => {
      const Metadata = { timezone: "Europe/Zurich", mtime: "1700000000.5" };
      expect((await put("plain", "hello", { Metadata, ContentType: "text/plain" })).ETag).toBe(`"${md5("hello")}"`);
      const head = await s3.headObject({ Bucket, Key: "plain" });
      expect(head).toMatchObject({ Metadata, ContentType: "text/plain", ContentLength: 5 });
      expect(Math.abs(head.LastModified - Date.now())).toBeLessThan(60_000);
      await put("empty", Buffer.alloc(0));
      expect([await text("plain"), await text("empty")]).toEqual(["hello", ""]);
    });

    it("tells a missing key from a missing bucket, and deletes", async () => {
      await Promise.all(["gone/1", "gone/<2> & 'co'", "gone/3"].map((key) => put(key, "x")));
      await s3.deleteObject({ Bucket, Key: "gone/1" });
      await s3.deleteObject({ Bucket, Key: "gone/1" });
      await s3.deleteObjects({ Bucket, Delete: { Objects: [{ Key: "gone/<2> & 'co'" }, { Key: "gone/3" }] } });
      expect((await s3.listObjectsV2({ Bucket, Prefix: "gone/" })).KeyCount).toBe(0);
      expect(await refusal(text("gone/1"))).toBe("404 NoSuchKey");
      expect(await refusal(s3.headObject({ Bucket, Key: "gone/1" }))).toBe("404 NotFound");
      expect(await refusal(text("gone/1", { Bucket: "another" }))).toBe("404 NoSuchBucket");
      expect(await refusal(s3.headBucket({ Bucket }))).toBe("accepted");
    });

    it("reads ranges", async () => {
      await put("range", "0123456789");
      const ranges = { "2-4": "234", "7-": "789", "-2": "89", "8-99": "89", "-99": "0123456789", "9-9": "9" };
      for (const [range, part] of Object.entries(ranges))
        expect(await text("range", { Range: `bytes=${range}` })).toBe(part);
      expect((await s3.getObject({ Bucket, Key: "range", Range: "bytes=8-99" })).ContentRange).toBe("bytes 8-9/10");
      expect(await refusal(text("range", { Range: "bytes=10-" }))).toBe("416 InvalidRange");
    });

    it("honours conditions on reads and writes", async () => {
      const { ETag } = await put("conditional", "one", { IfNoneMatch: "*" });
      expect(await text("conditional", { IfMatch: ETag })).toBe("one");
      expect(await refusal(text("conditional", { IfNoneMatch: ETag }))).toMatch(/^304/);
      expect(await refusal(put("conditional", "two", { IfNoneMatch: "*" }))).toBe("412 PreconditionFailed");
      await put("conditional", "three", { IfMatch: ETag });
      expect(await refusal(put("conditional", "four", { IfMatch: ETag }))).toBe("412 PreconditionFailed");
      expect(await refusal(text("conditional", { IfMatch: ETag }))).toBe("412 PreconditionFailed");
      expect(await text("conditional")).toBe("three");
    });

    it("copies, keeping or replacing the metadata", async () => {
      await put("copy/a b+é", "body", { Metadata: { mtime: "1" } });
      const CopySource = `${Bucket}/copy/${encodeURIComponent("a b+é")}`;
      const metadata = async (Key) => (await s3.headObject({ Bucket, Key })).Metadata;
      await s3.copyObject({ Bucket, Key: "copy/kept", CopySource });
      await s3.copyObject({
        Bucket,
        Key: "copy/a b+é",
        CopySource,
        MetadataDirective: "REPLACE",
        Metadata: { mtime: "2" },
      });
      expect([await metadata("copy/kept"), await metadata("copy/a b+é")]).toEqual([{ mtime: "1" }, { mtime: "2" }]);
      await s3.deleteObject({ Bucket, Key: "copy/a b+é" });
      expect(await text("copy/kept")).toBe("body");
    });
  });

  describe("listing", () => {
    const names = ["a b", "a%2Fb", "a+b", "d/1", "d/2", "d/e/3", "x&<y>", "é", "\uff5e", "😀"];
    const keys = names.map((name) => `list/${name}`);
    const Prefix = "list/";
    beforeAll(() => Promise.all([...keys, "lisu", "list0"].map((key) => put(key, key))));

    it("pages in the order of UTF-8 bytes, in both versions", async () => {
      const first = await s3.listObjectsV2({ Bucket, Prefix, MaxKeys: 4 });
      const rest = await s3.listObjectsV2({ Bucket, Prefix, ContinuationToken: first.NextContinuationToken });
      expect([first.IsTruncated, rest.IsTruncated]).toEqual([true, false]);
      expect([...first.Contents, ...rest.Contents].map(({ Key }) => Key)).toEqual(keys);
      expect(first.Contents[0]).toMatchObject({ Size: 8, ETag: `"${md5("list/a b")}"` });
      const afterV1 = await s3.listObjects({ Bucket, Prefix, Marker: keys[3] });
      const afterV2 = await s3.listObjectsV2({ Bucket, Prefix, StartAfter: keys[3] });
      for (const { Contents } of [afterV1, afterV2]) expect(Contents.map(({ Key }) => Key)).toEqual(keys.slice(4));
    });

    it("gives each folder once, wherever a page ends", async () => {
      const seen = [];
      for (let page = { IsTruncated: true }; page.IsTruncated; ) {
        page = await s3.listObjects({ Bucket, Prefix, Delimiter: "/", MaxKeys: 1, Marker: page.NextMarker });
        seen.push(...(page.Contents ?? page.CommonPrefixes ?? []).map((entry) => entry.Key ?? entry.Prefix));
      }
      expect(seen).toEqual([...keys.slice(0, 3), "list/d/", ...keys.slice(6)]);
    });

    it("encodes keys on request", async () => {
      const { Contents } = await s3.listObjectsV2({ Bucket, Prefix, EncodingType: "url" });
      expect(Contents.map(({ Key }) => decodeURIComponent(Key.replaceAll("+", " ")))).toEqual(keys);
    });
  });

  describe("multipart uploads", () => {
    const head = randomBytes(5 * MIB + 10);
    const begin = async (Key, more = {}) => {
      const upload = { Bucket, Key, UploadId: (await s3.createMultipartUpload({ Bucket, Key, ...more })).UploadId };
      return {
        part: async (PartNumber, Body) => ({
          PartNumber,
          ETag: (await s3.uploadPart({ ...upload, PartNumber, Body })).ETag,
        }),
        copy: async (PartNumber, source) => {
          const copied = await s3.uploadPartCopy({ ...upload, PartNumber, CopySource: `${Bucket}/${Key}`, ...source });
          return { PartNumber, ETag: copied.CopyPartResult.ETag };
        },
        complete: (Parts, more = {}) => s3.completeMultipartUpload({ ...upload, MultipartUpload: { Parts }, ...more }),
        abort: () => s3.abortMultipartUpload(upload),
      };
    };

    it("appends by copying a range of the object itself", async () => {
      const { ETag } = await put("appended", head);
      const upload = await begin("appended", { Metadata: { mtime: "5" } });
      const copied = await upload.copy(1, { CopySourceRange: `bytes=0-${5 * MIB + 4}`, CopySourceIfMatch: ETag });
      const done = await upload.complete([copied, await upload.part(2, "tail")], { IfMatch: ETag });
      const kept = head.subarray(0, 5 * MIB + 5);
      expect(done.ETag).toBe(`"${md5(Buffer.from(md5(kept) + md5("tail"), "hex"))}-2"`);
      expect(md5(await bytes("appended"))).toBe(md5(Buffer.concat([kept, Buffer.from("tail")])));
      expect(await bytes("appended", { Range: "bytes=-6" })).toEqual(
        Buffer.concat([kept.subarray(-2), Buffer.from("tail")]),
      );
      expect(await s3.headObject({ Bucket, Key: "appended" })).toMatchObject({
        ETag: done.ETag,
        Metadata: { mtime: "5" },
      });
    });

    it("refuses an append to an object that has changed", async () => {
      const { ETag } = await put("raced", head);
      const upload = await begin("raced");
      const parts = [await upload.copy(1, { CopySourceIfMatch: ETag }), await upload.part(2, "tail")];
      await put("raced", "rewritten");
      expect(await refusal(upload.copy(1, { CopySourceIfMatch: ETag }))).toBe("412 PreconditionFailed");
      expect(await refusal(upload.copy(3, { CopySourceRange: "bytes=0-99" }))).toBe("400 InvalidArgument");
      expect(await refusal(upload.complete(parts, { IfMatch: ETag }))).toBe("412 PreconditionFailed");
      expect(await text("raced")).toBe("rewritten");
    });

    it("refuses wrong lists of parts, and shows nothing of an aborted upload", async () => {
      const upload = await begin("aborted");
      const [one, two] = [await upload.part(1, "small"), await upload.part(2, "last")];
      expect(await refusal(upload.complete([one, two]))).toBe("400 EntityTooSmall");
      expect(await refusal(upload.complete([two, one]))).toBe("400 InvalidPartOrder");
      expect(await refusal(upload.complete([{ ...one, ETag: two.ETag }]))).toBe("400 InvalidPart");
      await upload.abort();
      expect(await refusal(upload.part(3, "late"))).toBe("404 NoSuchUpload");
      expect(await refusal(text("aborted"))).toBe("404 NoSuchKey");
    });
  });

  describe("payloads", () => {
    it.each(["CRC32", "CRC32C", "SHA1", "SHA256"])("takes a stream with a %s trailer", async (ChecksumAlgorithm) => {
      const chunks = [randomBytes(70_000), randomBytes(70_000), randomBytes(3)];
      await put("streamed", Readable.from(chunks), { ContentLength: 140_003, ChecksumAlgorithm });
      expect(md5(await bytes("streamed"))).toBe(md5(Buffer.concat(chunks)));
    });

    // The check values that the catalogues of CRCs give for this text.
    const body = "123456789";
    const sums = [
      ["content-md5", md5(body)],
      ["x-amz-checksum-crc32", "cbf43926"],
      ["x-amz-checksum-crc32c", "e3069283"],
      ["x-amz-checksum-crc64nvme", "ae8b14860a799888"],
    ];
    it.each(sums)("checks %s", async (name, hex) => {
      const headers = { [name]: Buffer.from(hex, "hex").toString("base64") };
      expect((await raw({ path: `/${Bucket}/summed`, headers, body })).status).toBe(200);
      expect((await raw({ path: `/${Bucket}/summed`, headers, body: "123456780" })).status).toBe(400);
      expect(await text("summed")).toBe(body);
    });

    it("takes an unsigned payload, and refuses a body that is not the signed one", async () => {
      const path = `/${Bucket}/hashed`;
      expect((await raw({ path, headers: { "x-amz-content-sha256": "UNSIGNED-PAYLOAD" }, body })).status).toBe(200);
      const swapped = { ...sign(store, { method: "PUT", path, body: "signed" }), body: "edited" };
      expect(await send(swapped)).toMatchObject({ status: 400, code: "XAmzContentSHA256Mismatch" });
      expect(await text("hashed")).toBe(body);
    });

    it.each([[undefined], [["x-amz-checksum-crc32", "y/Q5Jg=="]]])(
      "checks each signed chunk (trailer %j)",
      async (trailer) => {
        const request = signChunked(store, `/${Bucket}/chunked`, ["12345", "6789"], trailer);
        expect((await send(request)).status).toBe(200);
        const edited = await send({ ...request, body: request.body.replace("\n6789\r", "\n6780\r") });
        expect(edited).toMatchObject({ status: 403, code: "SignatureDoesNotMatch" });
        expect(await text("chunked")).toBe(body);
      },
    );
  });

  describe("signatures", () => {
    const path = `/${Bucket}/never`;

    it("refuses no key, an unknown key, a wrong secret, another path and an old request", async () => {
      const putWith = (change) =>
        refusal(client({ ...store.credentials, ...change }).putObject({ Bucket, Key: "never", Body: "x" }));
      expect(await putWith({ accessKeyId: "UNKNOWN" })).toBe("403 InvalidAccessKeyId");
      expect(await putWith({ secretAccessKey: "wrong" })).toBe("403 SignatureDoesNotMatch");
      const other = sign(store, { method: "PUT", path: `/${Bucket}/other` });
      expect((await send({ ...other, path, headers: {} })).code).toBe("AccessDenied");
      expect((await send({ ...other, path })).code).toBe("SignatureDoesNotMatch");
      expect((await raw({ path, date: new Date(Date.now() - 20 * 60_000) })).code).toBe("RequestTimeTooSkewed");
      expect(await refusal(text("never"))).toBe("404 NoSuchKey");
    });

    it("takes a presigned request until it expires", async () => {
      const request = { path: `/${Bucket}/presigned`, body: "in time", date: new Date(Date.now() - 100_000) };
      expect((await raw({ ...request, expires: 600 })).status).toBe(200);
      expect((await raw({ ...request, expires: 60, body: "late" })).status).toBe(403);
      expect(await text("presigned")).toBe("in time");
    });

    it("asks for the body only of a request that it accepts", async () => {
      const expecting = (request) => send({ ...request, headers: { ...request.headers, expect: "100-continue" } });
      const request = sign(store, { method: "PUT", path: `/${Bucket}/expected`, body: "x" });
      expect(await expecting(request)).toMatchObject({ status: 200, continued: true });
      expect(await expecting({ ...request, path })).toMatchObject({ status: 403, continued: false });
    });
  });
}
