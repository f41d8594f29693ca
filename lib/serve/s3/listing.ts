import { AwsError, type Reply, xmlReply } from "../aws/reply.ts";
import { encodePath } from "../aws/request.ts";
import { BUCKET } from "../names.ts";
import type { Bucket, StoredObject } from "./bucket.ts";
import { permitted, type S3Call, wholeNumber } from "./call.ts";
import { quoted } from "./conditions.ts";
import { isoTime } from "./objects.ts";
import type { S3Store } from "./store.ts";

const MAX_PAGE = 1000;

/** An object, or with none a common prefix. */
interface Entry {
  name: string;
  object?: StoredObject;
}

/** ListObjectsV2, and the first version that rclone uses for stores it does not know. */
export async function listObjects({ bucket }: S3Store, call: S3Call): Promise<Reply> {
  const { query } = call;
  const prefix = permitted(call, query.get("prefix") ?? "");
  const delimiter = query.get("delimiter") || undefined;
  const max = Math.min(wholeNumber(call, "max-keys", MAX_PAGE), MAX_PAGE);
  const isV2 = query.get("list-type") === "2";
  const token = query.get("continuation-token");
  const start = query.get(isV2 ? "start-after" : "marker");
  const after = token ? Buffer.from(token, "base64url").toString() : (start ?? "");
  const encoding = query.get("encoding-type");
  if (encoding && encoding !== "url") throw new AwsError(400, "InvalidArgument", "encoding-type must be url");
  const encode = (text: string | undefined) => (text && encoding ? encodePath(text) : text);

  const page: Entry[] = [];
  let isTruncated = false;
  for await (const entry of entriesAfter(bucket, prefix, delimiter, after)) {
    if (page.length === max) {
      isTruncated = max > 0;
      break;
    }
    page.push(entry);
  }
  const last = isTruncated ? page.at(-1)?.name : undefined;
  const paging = isV2
    ? {
        KeyCount: page.length,
        StartAfter: encode(start),
        ContinuationToken: token,
        NextContinuationToken: last && Buffer.from(last).toString("base64url"),
      }
    : { Marker: encode(start) ?? "", NextMarker: encode(last) };
  return xmlReply("ListBucketResult", {
    Name: BUCKET,
    Prefix: encode(prefix),
    Delimiter: encode(delimiter),
    MaxKeys: max,
    EncodingType: encoding,
    IsTruncated: isTruncated,
    ...paging,
    Contents: page.map(
      ({ name, object }) =>
        object && {
          Key: encode(name),
          LastModified: isoTime(object.modified),
          ETag: quoted(object.etag),
          Size: object.size,
          StorageClass: "STANDARD",
        },
    ),
    CommonPrefixes: page.filter(({ object }) => !object).map(({ name }) => ({ Prefix: encode(name) })),
  });
}

async function* entriesAfter(bucket: Bucket, prefix: string, delimiter: string | undefined, after: string) {
  let previous = after;
  for await (const [key, object] of bucket.from(isBefore(after, prefix) ? prefix : after)) {
    if (!key.startsWith(prefix)) return;
    const cut = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
    const entry: Entry = delimiter && cut >= 0 ? { name: key.slice(0, cut + delimiter.length) } : { name: key, object };
    if (entry.name === previous) continue;
    previous = entry.name;
    yield entry;
  }
}

function isBefore(a: string, b: string): boolean {
  return Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0;
}
