import { LOGS_PREFIX } from "../../service/store/log-key.ts";
import { notImplemented, type Reply, xmlReply } from "../aws/reply.ts";
import { BUCKET } from "../names.ts";
import { keyOfPath, permitted, type S3Call } from "./call.ts";
import { noSuchKey } from "./conditions.ts";
import { listObjects } from "./listing.ts";
import { abortUpload, completeUpload, copyPart, createUpload, uploadPart } from "./multipart.ts";
import { copyObject, deleteObject, deleteObjects, getObject, isoTime, putObject } from "./objects.ts";
import type { S3Store } from "./store.ts";

type Operation = (store: S3Store, call: S3Call, key: string) => Reply | Promise<Reply>;

const acknowledge: Operation = () => ({ status: 200 });

/** By method and query parameters, so that a call we lack, such as `PUT ?acl`, is never taken for one we have. */
const BUCKET_OPERATIONS = new Map<string, Operation>([
  ["GET", listObjects],
  ["GET location", () => xmlReply("LocationConstraint", {})],
  ["HEAD", acknowledge],
  // rclone makes sure of the bucket by creating it.
  ["PUT", acknowledge],
  ["POST delete", deleteObjects],
]);

const OBJECT_OPERATIONS = new Map<string, Operation>([
  ["GET", getObject],
  ["HEAD", getObject],
  ["PUT", putObject],
  ["COPY", copyObject],
  ["DELETE", deleteObject],
  ["POST uploads", createUpload],
  ["PUT partNumber uploadId", uploadPart],
  ["COPY partNumber uploadId", copyPart],
  ["POST uploadId", completeUpload],
  ["DELETE uploadId", abortUpload],
]);

const PLAIN_PARAMETER =
  /^(?:x-id|x-amz-.*|list-type|prefix|delimiter|max-keys|marker|start-after|continuation-token|encoding-type|fetch-owner)$/i;

/** Ignoring one of these would store something other than what the client asked for. */
const UNSUPPORTED_HEADER = /^x-amz-(?:write-offset-bytes|server-side-encryption-customer-|object-lock-)/;

export function answerS3(store: S3Store, call: S3Call): Reply | Promise<Reply> {
  if (call.path === "/" && call.method === "GET") {
    return xmlReply("ListAllMyBucketsResult", { Buckets: { Bucket: { Name: BUCKET, CreationDate: isoTime(0) } } });
  }
  const key = keyOfPath(call.path);
  // Given a folder with no closing slash, rclone first asks whether it is a file, and gives up on a 403.
  if (call.method === "HEAD" && call.host !== null && key === LOGS_PREFIX + call.host) throw noSuchKey();
  if (key) permitted(call, key);
  const header = [...call.headers.keys()].find((name) => UNSUPPORTED_HEADER.test(name));
  if (header) throw notImplemented(`the header ${header}`);
  const method = call.method === "PUT" && call.headers.has("x-amz-copy-source") ? "COPY" : call.method;
  const name = [method, ...[...call.query.keys()].filter((each) => !PLAIN_PARAMETER.test(each)).sort()].join(" ");
  const operation = (key ? OBJECT_OPERATIONS : BUCKET_OPERATIONS).get(name);
  if (!operation) throw notImplemented(`${name} on ${key ? "an object" : "the bucket"}`);
  return operation(store, call, key);
}
