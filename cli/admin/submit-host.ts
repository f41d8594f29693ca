import { ListObjectsV2Command } from "@aws-sdk/client-s3";
import { serviceClient } from "../../lib/client/http.ts";
import { hostsQuestion } from "../../lib/questions/hosts.ts";
import {
  type Finding,
  failed,
  type Outcome,
  ok,
  runChecks,
  span,
  warning,
} from "../../lib/service/admin/checks/check.ts";
import { tryUpload } from "../../lib/service/admin/checks/uploads.ts";
import { LOGS_PREFIX, logKey } from "../../lib/service/store/log-key.ts";
import { foreignAnswer } from "../../lib/util/call-failure.ts";
import { s3Client } from "../sync/settings.ts";

const ADVICE_BY_ERROR = new Map([
  ["NoSuchBucket", "Correct JOBTRAIL_BUCKET."],
  ["InvalidAccessKeyId", "The key is unknown or revoked. Correct AWS_ACCESS_KEY_ID, or ask for a new key."],
  ["SignatureDoesNotMatch", "Correct AWS_SECRET_ACCESS_KEY."],
  ["RequestTimeTooSkewed", "Set this machine's clock."],
  ["AccessDenied", "The key is not this host's. Check the name, and on AWS the key's jobtrail-host tag and policy."],
]);

async function checkUploads(host: string): Promise<Outcome[]> {
  const Bucket = process.env.JOBTRAIL_BUCKET;
  if (!Bucket) return [failed("JOBTRAIL_BUCKET is not set", "Ask the administrator for the bucket's name.")];
  const own = logKey({ host, path: "" });
  const s3 = await s3Client();
  const list = (Prefix: string) => s3.send(new ListObjectsV2Command({ Bucket, Prefix, MaxKeys: 1 }));
  try {
    await list(own);
    const refusals = (await tryUpload(s3, Bucket, host)).filter(({ status }) => status !== "ok");
    if (refusals.length > 0) return refusals;
    const seesOthers = await list(LOGS_PREFIX).then(Boolean, () => false);
    const advice = "Give this host a key of its own: see Upload keys in docs/access.md.";
    return [
      seesOthers
        ? warning("This key can also list the logs of other hosts", advice)
        : ok(`s3://${Bucket}/${own} can be listed`),
    ];
  } catch (error) {
    const foreign = foreignAnswer(error);
    if (foreign) return [failed(`s3://${Bucket}/${own} cannot be listed: ${foreign}`, "Correct AWS_ENDPOINT_URL.")];
    const { name } = error as Error;
    const advice = ADVICE_BY_ERROR.get(name);
    if (!advice) throw error;
    return [failed(`s3://${Bucket}/${own} cannot be listed: ${name}`, advice)];
  } finally {
    s3.destroy();
  }
}

async function checkQueries(host: string, now: number): Promise<Outcome[]> {
  if (!process.env.JOBTRAIL_URL) return [ok("Not checked: JOBTRAIL_URL is not set, and uploading needs none")];
  const { hosts } = await serviceClient().whole(hostsQuestion, { host });
  const lastUpload = hosts[0]?.lastUpload;
  if (!lastUpload)
    return [warning(`The service has seen no upload of ${host}`, `Run jobtrail sync DIR --host ${host}.`)];
  return [ok(`The last upload of ${host} was ${span(Math.max(0, now - lastUpload))} ago`)];
}

/** What a submit host can find out with its own settings. It changes nothing. */
export function examineSubmitHost(host: string, now: number): Promise<Finding[]> {
  return runChecks(
    { uploads: () => checkUploads(host), queries: () => checkQueries(host, now) },
    "Check the AWS_* and JOBTRAIL_* settings, and the network.",
  );
}
