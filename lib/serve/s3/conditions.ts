import { AwsError, notImplemented } from "../aws/reply.ts";
import type { Precondition, StoredObject } from "./bucket.ts";
import type { S3Call } from "./call.ts";

export function noSuchKey(): AwsError {
  return new AwsError(404, "NoSuchKey", "The specified key does not exist");
}

export function preconditionFailed(): AwsError {
  return new AwsError(412, "PreconditionFailed", "At least one of the preconditions does not hold");
}

/** Throws if If-Match or If-Unmodified-Since fails. False means that the reader has this version already. */
export function isWanted({ headers }: S3Call, object: StoredObject, prefix = ""): boolean {
  const modifiedSince = (name: string) => {
    const since = Date.parse(headers.get(prefix + name) ?? "") / 1000;
    return Number.isNaN(since) ? undefined : Math.floor(object.modified) > since;
  };
  const match = headers.get(`${prefix}if-match`);
  if (match ? !matches(match, object) : modifiedSince("if-unmodified-since")) throw preconditionFailed();
  const noneMatch = headers.get(`${prefix}if-none-match`);
  return noneMatch ? !matches(noneMatch, object) : (modifiedSince("if-modified-since") ?? true);
}

export function writeCondition({ headers }: S3Call): Precondition {
  const match = headers.get("if-match");
  const noneMatch = headers.get("if-none-match");
  if (noneMatch && noneMatch !== "*") throw notImplemented("If-None-Match with an ETag on a write");
  return (current) => {
    if (match && !current) throw noSuchKey();
    if (current && (noneMatch || (match && !matches(match, current)))) throw preconditionFailed();
  };
}

function matches(header: string, { etag }: StoredObject): boolean {
  return header.split(",").some((each) => ["*", etag].includes(unquoted(each)));
}

export function unquoted(etag: string): string {
  return etag.trim().replaceAll('"', "");
}

export function quoted(etag: string): string {
  return `"${etag}"`;
}
