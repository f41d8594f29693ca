import { LOGS_PREFIX } from "../store/log-key.ts";

/** The tag on an IAM user or role that names the host it may upload for. */
export const HOST_TAG = "jobtrail-host";

/**
 * Lets a principal mirror files under `logs/<host>/`, and nothing else. By default the host is the principal's tag,
 * so one policy serves every host, and it grants nothing to a principal without that tag.
 */
export function uploaderPolicy(bucketArn: string, host = `\${aws:PrincipalTag/${HOST_TAG}}`) {
  const ownKeys = `${LOGS_PREFIX}${host}/*`;
  return {
    Version: "2012-10-17",
    Statement: [
      {
        Sid: "WriteOwnLogs",
        Effect: "Allow",
        // An append is a multipart upload that copies the stored object, which takes GetObject.
        Action: ["s3:PutObject", "s3:GetObject", "s3:AbortMultipartUpload"],
        Resource: `${bucketArn}/${ownKeys}`,
      },
      {
        Sid: "ListOwnLogs",
        Effect: "Allow",
        Action: "s3:ListBucket",
        Resource: bucketArn,
        Condition: { StringLike: { "s3:prefix": ownKeys } },
      },
    ],
  };
}
