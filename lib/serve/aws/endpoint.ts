import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { isDiskFull } from "../errors.ts";
import type { Queue } from "../queue.ts";
import { answerS3 } from "../s3/routes.ts";
import type { S3Store } from "../s3/store.ts";
import type { Tables } from "../tables.ts";
import { AwsError, jsonReply, notImplemented, type Reply, xmlReply } from "./reply.ts";
import { type AwsRequest, parseRequest, readAll } from "./request.ts";
import { type Claim, readClaim, sha256, verifySignature } from "./signature.ts";
import { answerSns, type Publication } from "./sns.ts";
import { answerSqs } from "./sqs.ts";

const MAX_CALL_BYTES = 16 * 1024 * 1024;
const IDLE_MILLISECONDS = 120_000;

export interface Signer {
  secret: string;
  /** The one host whose logs this key may touch, or null for the folder's own key, which may do anything. */
  host: string | null;
}

export interface EndpointParts {
  s3: S3Store;
  bucketClosed: string | undefined;
  tables: Tables;
  queue: Queue;
  publish(publication: Publication): void;
  findSigner(accessKeyId: string): Promise<Signer | undefined>;
  /** Told of failures that are not the client's fault. */
  onError(error: unknown): void;
}

/** One server for S3, DynamoDB, SQS and SNS. A request's signature says which of them it is for. */
export function createEndpoint(parts: EndpointParts): Server {
  const respond = (expectsContinue: boolean) => async (message: IncomingMessage, response: ServerResponse) => {
    let service = "s3";
    let reply: Reply;
    try {
      const request = parseRequest(message, () => expectsContinue && response.writeContinue());
      const claim = readClaim(request);
      service = claim.service;
      reply = await answer(parts, request, claim);
    } catch (error) {
      if (!(error instanceof AwsError) && !message.socket.destroyed) parts.onError(error);
      reply = errorReply(service, error);
    }
    message.resume();
    // A client that leaves early is the usual cause, and the only answer left is to hang up.
    await send(response, reply).catch(() => response.destroy());
    reply.release?.();
  };
  // A large upload may take as long as it likes, provided that it keeps moving.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 65_000 }, respond(false));
  server.on("checkContinue", respond(true));
  server.timeout = IDLE_MILLISECONDS;
  return server;
}

async function answer(parts: EndpointParts, request: AwsRequest, claim: Claim): Promise<Reply> {
  const signer = await parts.findSigner(claim.accessKeyId);
  if (!signer) throw new AwsError(403, "InvalidAccessKeyId", "This access key is unknown or has been revoked");
  if (claim.service === "s3") {
    const payloadHash = claim.presigned ? "UNSIGNED-PAYLOAD" : request.headers.get("x-amz-content-sha256");
    if (!payloadHash) throw new AwsError(400, "InvalidRequest", "The header x-amz-content-sha256 is missing");
    const verifyChunk = verifySignature(request, claim, signer.secret, payloadHash);
    if (parts.bucketClosed) throw new AwsError(403, "AccessDenied", parts.bucketClosed);
    return answerS3(parts.s3, { ...request, payloadHash, verifyChunk, host: signer.host });
  }
  if (signer.host !== null) throw new AwsError(403, "AccessDenied", "An upload key is good for the bucket only");
  const body = await readAll(request.body(), MAX_CALL_BYTES);
  verifySignature(request, claim, signer.secret, sha256(body));
  const target = request.headers.get("x-amz-target") ?? "";
  if (claim.service === "dynamodb") return parts.tables.answer(target, body.toString());
  if (claim.service === "sqs") return answerSqs(parts.queue, target, body.toString());
  if (claim.service === "sns") return answerSns(body.toString(), parts.publish);
  throw notImplemented(`the service ${claim.service}`);
}

function errorReply(service: string, error: unknown): Reply {
  const { status, code, message } = asAwsError(error);
  if (service === "dynamodb" || service === "sqs") return jsonReply({ __type: code, message }, status);
  const fields = { Code: code, Message: message };
  return service === "sns" ? xmlReply("ErrorResponse", { Error: fields }, status) : xmlReply("Error", fields, status);
}

function asAwsError(error: unknown): AwsError {
  if (error instanceof AwsError) return error;
  if (isDiskFull(error)) return new AwsError(507, "InsufficientStorage", "The disk of jobtrail serve is full");
  return new AwsError(500, "InternalError", "The request failed: see the output of jobtrail serve");
}

async function send(response: ServerResponse, { status, headers, body }: Reply): Promise<void> {
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  // Given a string, Node would write the headers in its encoding too, and metadata must go back byte for byte.
  if (typeof body === "object") await pipeline(body, response);
  else response.end(body && Buffer.from(body));
}
