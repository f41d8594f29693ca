import type { S3Event } from "aws-lambda";
import { keysOfMessage } from "../../service/store/queue.ts";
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

/** What a message is about. Only S3's own events have a time: those that the handlers send name just the key. */
export function subjectOfEvent(body: string): { key: string | null; uploaded: number | null } {
  try {
    const time = (JSON.parse(body) as S3Event).Records[0]?.eventTime ?? "";
    return { key: keysOfMessage(body)[0] ?? null, uploaded: Math.floor(Date.parse(time) / 1000) || null };
  } catch {
    return { key: null, uploaded: null };
  }
}
