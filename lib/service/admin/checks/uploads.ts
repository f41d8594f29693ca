import { PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { logKey } from "../../store/log-key.ts";
import { failed, type Outcome, ok } from "./check.ts";

/** Of no content that is ever sent. */
const WRONG_MD5 = Buffer.alloc(16).toString("base64");

/** Tries an upload whose checksum is wrong: a store checks rights and room first, and then keeps nothing. */
export async function tryUpload(s3: S3Client, Bucket: string, host: string): Promise<Outcome[]> {
  const Key = logKey({ host, path: "jobtrail-doctor" });
  try {
    await s3.send(new PutObjectCommand({ Bucket, Key, Body: "\n", ContentMD5: WRONG_MD5 }));
  } catch (error) {
    const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
    const status = $metadata?.httpStatusCode;
    if (status === undefined) throw error;
    const detail = `Uploads fail with ${name} (${status}): ${message}`;
    if (status === 507) return [failed(detail, "Free some space on the disk of the service. Sync then catches up.")];
    if (status !== 400) return [failed(detail, "Check the key's rights, and what the store has logged.")];
  }
  return [ok("The bucket takes uploads")];
}
