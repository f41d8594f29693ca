import type { S3Event } from "aws-lambda";
import { parseLogKey } from "../../service/store/log-key.ts";
import { keysOfMessage } from "../../service/store/queue.ts";
import { STATUS_REPORT_SUFFIXES } from "../../service/store/status-reports.ts";
import { encodePath } from "../aws/request.ts";
import { REGION } from "../names.ts";

export type Creation = "Put" | "Copy" | "CompleteMultipartUpload";

/** The message that S3 sends to a queue when an object is written. */
export function createdEvent(
  bucket: string,
  creation: Creation,
  object: { key: string; size: number; etag: string; modified: number },
): string {
  const event: S3Event = {
    Records: [
      {
        eventVersion: "2.1",
        eventSource: "aws:s3",
        awsRegion: REGION,
        eventTime: new Date(object.modified * 1000).toISOString(),
        eventName: `ObjectCreated:${creation}`,
        userIdentity: { principalId: "local" },
        requestParameters: { sourceIPAddress: "127.0.0.1" },
        responseElements: { "x-amz-request-id": "local", "x-amz-id-2": "local" },
        s3: {
          s3SchemaVersion: "1.0",
          configurationId: "uploads",
          bucket: { name: bucket, ownerIdentity: { principalId: "local" }, arn: `arn:aws:s3:::${bucket}` },
          object: {
            key: encodePath(object.key).replaceAll("%20", "+"),
            size: object.size,
            eTag: object.etag,
            sequencer: Math.round(object.modified * 1e6)
              .toString(16)
              .toUpperCase()
              .padStart(18, "0"),
          },
        },
      },
    ],
  };
  return JSON.stringify(event);
}

export const STATUS_LANE = "status";
const SMALL_FILE_BYTES = 256 * 1024;

/** Status reports wait for no log, a host waits for no other, and a small file waits for no large one. */
function laneOf(key: string, size: number | undefined): string {
  if (STATUS_REPORT_SUFFIXES.some((suffix) => key.endsWith(suffix))) return STATUS_LANE;
  return `${parseLogKey(key)?.host}/${size === undefined ? "again" : size <= SMALL_FILE_BYTES ? "small" : "large"}`;
}

/** What a message is about. Only S3's own events have a time and a size: those that the handlers send name just the key. */
export function subjectOfEvent(body: string): { key: string | null; uploaded: number | null; lane?: string } {
  try {
    const [{ eventTime = "", s3 } = {}] = (JSON.parse(body) as S3Event).Records;
    const [key = null] = keysOfMessage(body);
    return {
      key,
      uploaded: Math.floor(Date.parse(eventTime) / 1000) || null,
      lane: laneOf(key ?? "", s3?.object.size),
    };
  } catch {
    return { key: null, uploaded: null };
  }
}
