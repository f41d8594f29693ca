import { createHash, randomUUID } from "node:crypto";
import { AwsError, type Reply, xmlReply } from "../aws/reply.ts";
import { BUCKET } from "../names.ts";
import { type S3Call, wholeNumber } from "./call.ts";
import { quoted, unquoted, writeCondition } from "./conditions.ts";
import { sizeOf, slice } from "./contents.ts";
import { copySource, isoTime, keptHeaders } from "./objects.ts";
import { readPayload } from "./payload.ts";
import type { Part, S3Store, Upload } from "./store.ts";
import { malformedXml, readXmlList } from "./xml-body.ts";

const MAX_PARTS = 10_000;
const MIN_PART_BYTES = 5 * 1024 * 1024;
const MAX_UPLOADS_PER_SIGNER = 1000;
const ABANDONED_AFTER_SECONDS = 24 * 3600;

export function createUpload(store: S3Store, call: S3Call, key: string): Reply {
  const started = Date.now() / 1000;
  for (const upload of store.uploads.values()) {
    if (started - upload.started > ABANDONED_AFTER_SECONDS) discard(store, upload);
  }
  if ([...store.uploads.values()].filter(({ host }) => host === call.host).length >= MAX_UPLOADS_PER_SIGNER) {
    throw new AwsError(503, "SlowDown", `${MAX_UPLOADS_PER_SIGNER} multipart uploads are open: finish or abort some`);
  }
  const id = randomUUID();
  store.uploads.set(id, { id, key, host: call.host, started, headers: keptHeaders(call), parts: new Map() });
  return xmlReply("InitiateMultipartUploadResult", { Bucket: BUCKET, Key: key, UploadId: id });
}

export async function uploadPart(store: S3Store, call: S3Call, key: string): Promise<Reply> {
  const keep = partKeeper(store, call, key);
  const payload = readPayload(call);
  const part = await store.contents.write(payload.bytes);
  keep(part);
  return { status: 200, headers: { etag: quoted(part.md5), ...payload.checksums } };
}

export async function copyPart(store: S3Store, call: S3Call, key: string): Promise<Reply> {
  const keep = partKeeper(store, call, key);
  const source = copySource(store, call);
  const content = store.contents.hold(slice(source.content, ...copyRange(call, source.size)));
  try {
    const md5 = await store.contents.md5(content);
    keep({ content: store.contents.hold(content), md5 });
    return xmlReply("CopyPartResult", { ETag: quoted(md5), LastModified: isoTime(Date.now() / 1000) });
  } finally {
    store.contents.release(content);
  }
}

function copyRange({ headers }: S3Call, size: number): [number, number] {
  const header = headers.get("x-amz-copy-source-range");
  if (header === undefined) return [0, size];
  const [, first, last] = (/^bytes=(\d+)-(\d+)$/.exec(header) ?? []).map(Number);
  if (first === undefined || last === undefined || first > last || last >= size) {
    throw new AwsError(400, "InvalidArgument", `Range specified is not valid for source object of size: ${size}`);
  }
  return [first, last + 1];
}

/** Checks the call before any bytes are read. The function that it returns takes over the hold on a part. */
function partKeeper(store: S3Store, call: S3Call, key: string): (part: Part) => void {
  const upload = findUpload(store, call, key);
  const number = wholeNumber(call, "partNumber", 0);
  if (number < 1 || number > MAX_PARTS) {
    throw new AwsError(400, "InvalidArgument", `partNumber must be from 1 to ${MAX_PARTS}`);
  }
  return (part) => {
    if (!store.uploads.has(upload.id)) {
      store.contents.release(part.content);
      throw noSuchUpload();
    }
    store.contents.release(upload.parts.get(number)?.content ?? []);
    upload.parts.set(number, part);
  };
}

interface ListedPart {
  PartNumber: number;
  ETag: string;
}

async function listedParts(call: S3Call): Promise<ListedPart[]> {
  const values = await readXmlList(call, "CompleteMultipartUpload");
  const numbers = values("PartNumber", MAX_PARTS);
  const etags = values("ETag", MAX_PARTS);
  if (etags.length === 0 || etags.length !== numbers.length) throw malformedXml();
  return etags.map((ETag, at) => ({ ETag, PartNumber: Number(numbers[at]) }));
}

export async function completeUpload(store: S3Store, call: S3Call, key: string): Promise<Reply> {
  const check = writeCondition(call);
  const listed = await listedParts(call);
  const upload = findUpload(store, call, key);
  const parts = chosenParts(upload, listed);
  const md5s = Buffer.from(parts.map(({ md5 }) => md5).join(""), "hex");
  const etag = `${createHash("md5").update(md5s).digest("hex")}-${parts.length}`;
  const joined = store.contents.hold(parts.flatMap((part) => part.content));
  const content = await store.contents.compact(joined).finally(() => store.contents.release(joined));
  try {
    const object = { content, size: sizeOf(content), etag, headers: upload.headers };
    await store.bucket.put(key, object, "CompleteMultipartUpload", check);
  } finally {
    store.contents.release(content);
  }
  discard(store, upload);
  return xmlReply("CompleteMultipartUploadResult", { Bucket: BUCKET, Key: key, ETag: quoted(etag) });
}

function chosenParts(upload: Upload, listed: ListedPart[]): Part[] {
  if (listed.some(({ PartNumber }, at) => PartNumber <= (listed[at - 1]?.PartNumber ?? -1))) {
    throw new AwsError(400, "InvalidPartOrder", "Parts must be listed in ascending order");
  }
  return listed.map(({ PartNumber, ETag }, at) => {
    const part = upload.parts.get(PartNumber);
    if (part?.md5 !== unquoted(ETag)) throw new AwsError(400, "InvalidPart", `No part ${PartNumber} has that ETag`);
    if (at < listed.length - 1 && sizeOf(part.content) < MIN_PART_BYTES) {
      throw new AwsError(400, "EntityTooSmall", "Every part but the last must have at least 5 MiB");
    }
    return part;
  });
}

export function abortUpload(store: S3Store, call: S3Call, key: string): Reply {
  discard(store, findUpload(store, call, key));
  return { status: 204 };
}

function findUpload({ uploads }: S3Store, { query }: S3Call, key: string): Upload {
  const upload = uploads.get(query.get("uploadId") ?? "");
  if (upload?.key !== key) throw noSuchUpload();
  return upload;
}

function discard({ uploads, contents }: S3Store, upload: Upload): void {
  if (uploads.delete(upload.id)) for (const part of upload.parts.values()) contents.release(part.content);
}

function noSuchUpload(): AwsError {
  return new AwsError(404, "NoSuchUpload", "The multipart upload is finished, aborted or from before a restart");
}
