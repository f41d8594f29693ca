import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { AwsError } from "./reply.ts";
import { type AwsRequest, encodePath, percentEncode } from "./request.ts";

const ALGORITHM = "AWS4-HMAC-SHA256";
const MAX_SKEW_SECONDS = 15 * 60;
const MAX_PRESIGNED_SECONDS = 7 * 24 * 3600;

/** What a request says about who signed it, by Signature Version 4. */
export interface Claim {
  accessKeyId: string;
  service: string;
  scope: string;
  time: string;
  signedHeaders: string[];
  signature: string;
  presigned: boolean;
}

/** Checks the next chunk or the trailer of a streamed body. Each signature covers the one before it. */
export type ChunkVerifier = (part: "PAYLOAD" | "TRAILER", sha256: string, signature: string) => void;

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

export function readClaim({ headers, query }: AwsRequest): Claim {
  const authorization = headers.get("authorization");
  const presigned = authorization === undefined;
  if (presigned && !query.has("X-Amz-Algorithm")) {
    throw new AwsError(403, "AccessDenied", `The request is not signed: use ${ALGORITHM} with an access key`);
  }
  const [algorithm, ...fields] = authorization?.split(/[ ,]+/) ?? [query.get("X-Amz-Algorithm")];
  if (algorithm !== ALGORITHM) throw new AwsError(400, "InvalidRequest", `Please use ${ALGORITHM}`);
  const field = (name: string) =>
    (presigned
      ? query.get(`X-Amz-${name}`)
      : fields.find((it) => it?.startsWith(`${name}=`))?.slice(name.length + 1)) ?? "";
  const time = (presigned ? query.get("X-Amz-Date") : headers.get("x-amz-date")) ?? "";
  const [, accessKeyId, scope, day, service] =
    /^([^/]+)\/((\d{8})\/[^/]*\/([^/]+)\/aws4_request)$/.exec(field("Credential")) ?? [];
  if (!accessKeyId || !scope || !service || !/^\d{8}T\d{6}Z$/.test(time) || day !== time.slice(0, 8)) {
    throw new AwsError(400, "AuthorizationHeaderMalformed", "The credential or X-Amz-Date is malformed");
  }
  const signedHeaders = field("SignedHeaders").split(";");
  return { accessKeyId, service, scope, time, signedHeaders, signature: field("Signature"), presigned };
}

export function verifySignature(request: AwsRequest, claim: Claim, secret: string, payloadHash: string): ChunkVerifier {
  checkTime(request, claim);
  for (const name of ["host", ...request.headers.keys()]) {
    const mustBeSigned = name === "host" || (name.startsWith("x-amz-") && name !== "x-amz-content-sha256");
    if (mustBeSigned && !claim.signedHeaders.includes(name)) {
      throw new AwsError(403, "AccessDenied", `The header ${name} is not signed`);
    }
  }
  const key = claim.scope.split("/").reduce<Buffer>(hmac, Buffer.from(`AWS4${secret}`));
  const matches = (signature: string, algorithm: string, ...lines: string[]) => {
    const expected = Buffer.from(hmac(key, [algorithm, claim.time, claim.scope, ...lines].join("\n")).toString("hex"));
    const given = Buffer.from(signature);
    return given.length === expected.length && timingSafeEqual(given, expected);
  };
  // The SDKs sign the path in AWS's own encoding, and curl signs it as it was typed.
  const signs = (path: string) =>
    matches(claim.signature, ALGORITHM, sha256(canonicalRequest(request, claim, path, payloadHash)));
  if (!signs(encodePath(request.path)) && !signs(request.rawPath)) throw mismatch();

  let previous = claim.signature;
  return (part, hash, signature) => {
    const hashes = part === "PAYLOAD" ? [sha256(""), hash] : [hash];
    if (!matches(signature, `${ALGORITHM}-${part}`, previous, ...hashes)) throw mismatch();
    previous = signature;
  };
}

function canonicalRequest(request: AwsRequest, claim: Claim, path: string, payloadHash: string): Buffer {
  const query = [...request.query]
    .filter(([name]) => name !== "X-Amz-Signature")
    .map(([name, value]) => [percentEncode(name), percentEncode(value)] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map((pair) => pair.join("="));
  const headers = claim.signedHeaders.map(
    (name) => `${name}:${(request.headers.get(name) ?? "").replace(/[ \t]+/g, " ")}\n`,
  );
  const lines = [request.method, path, query.join("&"), headers.join(""), claim.signedHeaders.join(";"), payloadHash];
  // Node reads header bytes as Latin-1, so this gives back the bytes that were signed.
  return Buffer.from(lines.join("\n"), "latin1");
}

function checkTime({ query }: AwsRequest, { time, presigned }: Claim): void {
  const age = (Date.now() - Date.parse(time.replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"))) / 1000;
  if (presigned) {
    const lifetime = Math.min(Number(query.get("X-Amz-Expires")), MAX_PRESIGNED_SECONDS);
    if (!(age >= -MAX_SKEW_SECONDS && age <= lifetime)) throw new AwsError(403, "AccessDenied", "Request has expired");
  } else if (!(Math.abs(age) <= MAX_SKEW_SECONDS)) {
    throw new AwsError(403, "RequestTimeTooSkewed", "The client's clock is over 15 minutes from the server's");
  }
}

function hmac(key: Buffer, text: string): Buffer {
  return createHmac("sha256", key).update(text).digest();
}

function mismatch(): AwsError {
  return new AwsError(403, "SignatureDoesNotMatch", "The signature does not match: check the secret access key");
}
