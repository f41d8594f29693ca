import { GetObjectCommand, HeadObjectCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { HEAD_BYTES } from "../../core/format.ts";
import type { Chunks } from "../../parse/decode.ts";
import type { Services } from "../services.ts";
import { LOGS_PREFIX } from "./log-key.ts";

export interface ListedObject {
  key: string;
  etag: string;
  size: number;
  uploaded: number;
}

export interface StoredObject extends ListedObject {
  metadata: Record<string, string>;
  /** Of a file that came in a pack, and so is at hand. */
  bytes?: Buffer;
}

/** The object was replaced or deleted while it was being read. */
export class ObjectChanged extends Error {}

type Bucket = Pick<Services, "s3"> & { settings: Pick<Services["settings"], "bucket"> };

/** Each range is its own request, as S3 drops a connection that idles while a batch is written. */
const RANGE_BYTES = 8 * 1024 * 1024;
/** Enough to tell that a file is no log. */
const FIRST_RANGE_BYTES = HEAD_BYTES + 1024;

function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

function described(key: string, ETag = "", size = 0, LastModified = new Date(0)): ListedObject {
  return { key, etag: `"${ETag.replaceAll('"', "")}"`, size, uploaded: Math.floor(LastModified.getTime() / 1000) };
}

export async function headObject({ s3, settings }: Bucket, key: string): Promise<StoredObject | null> {
  try {
    const head = await s3.send(new HeadObjectCommand({ Bucket: settings.bucket, Key: key }));
    return { ...described(key, head.ETag, head.ContentLength, head.LastModified), metadata: head.Metadata ?? {} };
  } catch (error) {
    if (statusOf(error) === 404) return null;
    throw error;
  }
}

async function readRange({ s3, settings }: Bucket, object: ListedObject, from: number, to: number): Promise<Buffer> {
  try {
    const input = { Bucket: settings.bucket, Key: object.key, IfMatch: object.etag, Range: `bytes=${from}-${to - 1}` };
    const { Body, ETag } = await s3.send(new GetObjectCommand(input));
    const bytes = (await Body?.transformToByteArray()) ?? new Uint8Array();
    // Some S3-compatible stores ignore If-Match.
    if (ETag && described(object.key, ETag).etag !== object.etag) throw new ObjectChanged(object.key);
    if (bytes.length !== to - from) throw new Error(`Got ${bytes.length} of ${to - from} bytes of ${object.key}`);
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (error) {
    throw [404, 412, 416].includes(statusOf(error) ?? 0) ? new ObjectChanged(object.key) : error;
  }
}

/** The bytes of exactly this version of an object, from an offset on. */
export async function* objectChunks(bucket: Bucket, object: StoredObject, start: number): Chunks {
  if (object.bytes) return yield object.bytes.subarray(start);
  for (let from = start; from < object.size; ) {
    const to = Math.min(object.size, from + (from === 0 ? FIRST_RANGE_BYTES : RANGE_BYTES));
    yield await readRange(bucket, object, from, to);
    from = to;
  }
}

/** One page of the keys after `after`. */
export async function listObjects({ s3, settings }: Bucket, after: string | null, prefix = LOGS_PREFIX) {
  // Encoded, since XML cannot carry every character that a key can.
  const input = {
    Bucket: settings.bucket,
    Prefix: prefix,
    StartAfter: after ?? undefined,
    EncodingType: "url" as const,
  };
  let page = await s3.send(new ListObjectsV2Command(input));
  // A run of delete markers can fill a page, which then has no key to go on from.
  while (page.IsTruncated && page.NextContinuationToken && !page.Contents?.length) {
    page = await s3.send(new ListObjectsV2Command({ ...input, ContinuationToken: page.NextContinuationToken }));
  }
  const { Contents = [], IsTruncated, EncodingType } = page;
  const objects = Contents.map(({ Key = "", ETag, Size, LastModified }) =>
    described(EncodingType === "url" ? decodeKey(Key) : Key, ETag, Size, LastModified),
  );
  return { objects, next: IsTruncated ? (objects.at(-1)?.key ?? null) : null };
}

/** S3 form-encodes keys, in events and in listings. */
export function decodeKey(encoded: string): string {
  return decodeURIComponent(encoded.replaceAll("+", " "));
}
