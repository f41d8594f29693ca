import { createHash } from "node:crypto";
import { AwsError, notImplemented } from "../aws/reply.ts";
import { decodeChunks } from "./aws-chunked.ts";
import type { S3Call } from "./call.ts";
import { CHECKSUMS } from "./checksums.ts";

const MAX_BODY_BYTES = 5 * 1024 ** 3;
const STREAMING = /^STREAMING-(?:UNSIGNED-PAYLOAD-TRAILER|(AWS4-HMAC-SHA256)-PAYLOAD(?:-TRAILER)?)$/;

export interface Payload {
  /** Throws after its last byte if a length, a signature or a checksum is wrong, so keep nothing until it ends. */
  bytes: AsyncIterable<Buffer>;
  /** The checksums that were right, by header name. S3 repeats them in its reply. */
  checksums: Record<string, string>;
}

export function readPayload(call: S3Call, checksumNames = [...CHECKSUMS.keys()]): Payload {
  const { headers, payloadHash } = call;
  const streaming = STREAMING.exec(payloadHash);
  const isHashed = /^[\da-f]{64}$/.test(payloadHash);
  if (!streaming && !isHashed && payloadHash !== "UNSIGNED-PAYLOAD") {
    throw new AwsError(400, "InvalidArgument", "x-amz-content-sha256 is neither a hash nor a known kind of payload");
  }
  const length = declaredLength(headers.get(streaming ? "x-amz-decoded-content-length" : "content-length"));
  const trailer = headers.get("x-amz-trailer")?.toLowerCase();
  if (trailer && !CHECKSUMS.has(trailer)) throw notImplemented(`the trailer ${trailer}`);
  const sums = [...CHECKSUMS]
    .filter(([name]) => checksumNames.includes(name) && (headers.has(name) || name === trailer))
    .map(([name, create]) => ({ name, sum: create() }));
  const checksums: Record<string, string> = {};

  async function* bytes() {
    const trailers = new Map<string, string>();
    const hash = isHashed ? createHash("sha256") : undefined;
    const verify = streaming?.[1] ? call.verifyChunk : undefined;
    let size = 0;
    for await (const chunk of streaming ? decodeChunks(call.body(), trailers, verify) : call.body()) {
      size += chunk.length;
      if (size > (length ?? MAX_BODY_BYTES)) throw length === undefined ? tooLarge() : wrongLength(length);
      hash?.update(chunk);
      for (const { sum } of sums) sum.update(chunk);
      yield chunk;
    }
    if (length !== undefined && size !== length) throw wrongLength(length);
    if (hash && hash.digest("hex") !== payloadHash) {
      throw new AwsError(400, "XAmzContentSHA256Mismatch", "The body does not match x-amz-content-sha256");
    }
    for (const { name, sum } of sums) {
      const actual = sum.digest().toString("base64");
      if (actual !== (headers.get(name) ?? trailers.get(name))) {
        throw new AwsError(400, "BadDigest", `The body does not match its ${name}`);
      }
      if (name !== "content-md5") checksums[name] = actual;
    }
  }
  return { bytes: bytes(), checksums };
}

function declaredLength(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  if (!/^\d+$/.test(header)) throw new AwsError(400, "InvalidArgument", "The length of the body is not a number");
  if (Number(header) > MAX_BODY_BYTES) throw tooLarge();
  return Number(header);
}

function tooLarge(): AwsError {
  return new AwsError(400, "EntityTooLarge", "One request may carry 5 GiB: use a multipart upload");
}

function wrongLength(length: number): AwsError {
  return new AwsError(400, "IncompleteBody", `The body is not of the ${length} bytes that were declared`);
}
