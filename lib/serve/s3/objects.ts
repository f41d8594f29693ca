import { AwsError, notImplemented, type Reply, xmlReply } from "../aws/reply.ts";
import { percentDecode } from "../aws/request.ts";
import type { StoredObject } from "./bucket.ts";
import { keyOfPath, permitted, type S3Call } from "./call.ts";
import { isWanted, noSuchKey, preconditionFailed, quoted, writeCondition } from "./conditions.ts";
import { slice } from "./contents.ts";
import { readPayload } from "./payload.ts";
import type { S3Store } from "./store.ts";
import { malformedXml, readXmlList } from "./xml-body.ts";

const METADATA = "x-amz-meta-";
const MAX_METADATA_BYTES = 2048;
const MAX_DELETED_KEYS = 1000;
const KEPT_HEADERS = ["cache-control", "content-disposition", "content-language", "content-type", "expires"];

export async function putObject({ bucket, contents }: S3Store, call: S3Call, key: string): Promise<Reply> {
  const headers = keptHeaders(call);
  const check = writeCondition(call);
  const payload = readPayload(call);
  const { content, md5 } = await contents.write(payload.bytes);
  try {
    await bucket.put(key, { content, size: content[0]?.length ?? 0, etag: md5, headers }, "Put", check);
    return { status: 200, headers: { etag: quoted(md5), ...payload.checksums } };
  } finally {
    contents.release(content);
  }
}

export function getObject({ bucket, contents }: S3Store, call: S3Call, key: string): Reply {
  const object = bucket.get(key);
  if (!object) throw noSuchKey();
  const version = { etag: quoted(object.etag), "last-modified": new Date(object.modified * 1000).toUTCString() };
  if (!isWanted(call, object)) return { status: 304, headers: version };
  const range = parseRange(call.headers.get("range"), object.size);
  const [start, end] = range ?? [0, object.size];
  const headers = {
    "content-type": "binary/octet-stream",
    ...object.headers,
    ...version,
    "accept-ranges": "bytes",
    "content-length": String(end - start),
    ...(range && { "content-range": `bytes ${start}-${end - 1}/${object.size}` }),
  };
  const status = range ? 206 : 200;
  if (call.method === "HEAD") return { status, headers };
  const content = contents.hold(slice(object.content, start, end));
  return { status, headers, body: contents.read(content), release: () => contents.release(content) };
}

/** As in HTTP, a range that makes no sense is ignored, and one that starts past the end is refused. */
function parseRange(header: string | undefined, size: number): [number, number] | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if ((!first && !last) || (first && last && Number(last) < Number(first))) return undefined;
  const start = first ? Number(first) : Math.max(size - Number(last), 0);
  if (start >= size) throw new AwsError(416, "InvalidRange", "The requested range is not satisfiable");
  return [start, first && last ? Math.min(Number(last) + 1, size) : size];
}

export async function copyObject(store: S3Store, call: S3Call, key: string): Promise<Reply> {
  const source = copySource(store, call);
  const replaces = call.headers.get("x-amz-metadata-directive") === "REPLACE";
  if (source.key === key && !replaces) {
    throw new AwsError(400, "InvalidRequest", "Copying an object to itself must replace its metadata");
  }
  const { size, etag } = source;
  const headers = replaces ? keptHeaders(call) : source.headers;
  const check = writeCondition(call);
  const content = store.contents.hold(source.content);
  try {
    const { modified } = await store.bucket.put(key, { content, size, etag, headers }, "Copy", check);
    return xmlReply("CopyObjectResult", { ETag: quoted(etag), LastModified: isoTime(modified) });
  } finally {
    store.contents.release(content);
  }
}

export function copySource({ bucket }: S3Store, call: S3Call): StoredObject & { key: string } {
  const source = call.headers.get("x-amz-copy-source") ?? "";
  if (source.includes("?versionId=")) throw notImplemented("versions");
  const key = permitted(call, keyOfPath(percentDecode(source).replace(/^\/?/, "/")));
  const object = bucket.get(key);
  if (!object) throw noSuchKey();
  if (!isWanted(call, object, "x-amz-copy-source-")) throw preconditionFailed();
  return { ...object, key };
}

export async function deleteObject({ bucket }: S3Store, call: S3Call, key: string): Promise<Reply> {
  checkMayDelete(call);
  if (call.headers.has("if-match")) throw notImplemented("conditional deletes");
  await bucket.delete(key);
  return { status: 204 };
}

export async function deleteObjects({ bucket }: S3Store, call: S3Call): Promise<Reply> {
  checkMayDelete(call);
  const values = await readXmlList(call, "Delete");
  const keys = values("Key", MAX_DELETED_KEYS);
  const isQuiet = values("Quiet", 1).includes("true");
  if (keys.length === 0) throw malformedXml();
  await Promise.all(keys.map((key) => bucket.delete(key)));
  return xmlReply("DeleteResult", { Deleted: isQuiet ? [] : keys.map((Key) => ({ Key })) });
}

/** As under the uploader policy on AWS. */
function checkMayDelete({ host }: S3Call): void {
  if (host !== null) throw new AwsError(403, "AccessDenied", "An upload key cannot delete");
}

export function keptHeaders({ headers }: S3Call): Record<string, string> {
  const metadata = [...headers].filter(([name]) => name.startsWith(METADATA));
  const size = metadata.reduce((sum, [name, value]) => sum + name.length - METADATA.length + value.length, 0);
  if (size > MAX_METADATA_BYTES) {
    throw new AwsError(400, "MetadataTooLarge", `An object may have ${MAX_METADATA_BYTES} bytes of metadata`);
  }
  const encodings = (headers.get("content-encoding") ?? "").split(",").map((each) => each.trim());
  const encoding = encodings.filter((each) => each !== "aws-chunked").join(",");
  return Object.fromEntries([
    ...metadata,
    ...[...headers].filter(([name]) => KEPT_HEADERS.includes(name)),
    ...(encoding ? [["content-encoding", encoding]] : []),
  ]);
}

export function isoTime(seconds: number): string {
  return new Date(Math.floor(seconds) * 1000).toISOString();
}
