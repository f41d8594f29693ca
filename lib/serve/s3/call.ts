import { logKey } from "../../service/store/log-key.ts";
import { AwsError } from "../aws/reply.ts";
import type { AwsRequest } from "../aws/request.ts";
import type { ChunkVerifier } from "../aws/signature.ts";
import { BUCKET } from "../names.ts";

const MAX_KEY_BYTES = 1024;

/** A request whose signature has been checked. */
export interface S3Call extends AwsRequest {
  payloadHash: string;
  verifyChunk: ChunkVerifier;
  /** The host to which the signer is confined, if any. */
  host: string | null;
}

/** The key in `/bucket/key`, which is empty for the bucket itself. */
export function keyOfPath(path: string): string {
  const [, bucket, ...rest] = path.split("/");
  if (bucket !== BUCKET) throw new AwsError(404, "NoSuchBucket", `The only bucket here is ${BUCKET}`);
  return rest.join("/");
}

/** Every key and listing prefix that a call names passes through here. */
export function permitted({ host }: S3Call, key: string): string {
  const own = host === null ? "" : logKey({ host, path: "" });
  if (!key.startsWith(own)) throw new AwsError(403, "AccessDenied", `This access key is good only under ${own}`);
  if (Buffer.byteLength(key) > MAX_KEY_BYTES) {
    throw new AwsError(400, "KeyTooLongError", `A key may have ${MAX_KEY_BYTES} bytes`);
  }
  return key;
}

export function wholeNumber(call: S3Call, parameter: string, absent: number): number {
  const text = call.query.get(parameter);
  if (text === undefined) return absent;
  if (!/^\d{1,10}$/.test(text)) throw new AwsError(400, "InvalidArgument", `${parameter} must be a whole number`);
  return Number(text);
}
