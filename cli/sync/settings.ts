import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { S3Client } from "@aws-sdk/client-s3";
import { getProxyForUrl } from "proxy-from-env";
import { causeOf } from "../../lib/offline/inputs.ts";
import { logKey } from "../../lib/service/store/log-key.ts";
import type { SyncSettings } from "../../lib/sync/sync.ts";
import { findZone } from "../../lib/util/zone.ts";
import manifest from "../../package.json" with { type: "json" };
import { CommandError } from "../errors.ts";
import { type LogOptions, zoneOf } from "../options.ts";

export interface DestinationOptions extends LogOptions {
  host: string;
  bucket?: string;
  prefix?: string;
  state?: string;
  dryRun?: boolean;
  pack?: boolean;
  resend?: boolean;
}

const endpointOf = () => process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL;

/** The SDK reads neither `HTTPS_PROXY` nor `NO_PROXY` itself. */
async function proxyAgentFor(address: string) {
  const proxy = address.startsWith("https:") && getProxyForUrl(address);
  if (!proxy) return undefined;
  if (!URL.canParse(proxy))
    throw new CommandError("HTTPS_PROXY must be an address such as http://proxy.example.org:3128");
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}

export async function s3Client(): Promise<S3Client> {
  const { AWS_REGION, AWS_DEFAULT_REGION, AWS_MAX_ATTEMPTS } = process.env;
  const endpoint = endpointOf();
  if (endpoint && !/^https?:\/\/./.test(endpoint)) {
    throw new CommandError("AWS_ENDPOINT_URL must be an address such as https://s3.example.org");
  }
  const profileRegion = () => new S3Client().config.region().catch(() => "us-east-1");
  const region = AWS_REGION || AWS_DEFAULT_REGION || (await profileRegion());
  const httpsAgent = await proxyAgentFor(endpoint || `https://s3.${region}.amazonaws.com`);
  return new S3Client({
    region,
    followRegionRedirects: true,
    forcePathStyle: Boolean(endpoint),
    maxAttempts: Number(AWS_MAX_ATTEMPTS) || 6,
    // Each body's SHA-256 is signed, which every store checks; not all of them know the SDK's newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 15_000, socketTimeout: 120_000, httpsAgent },
  });
}

function isPathPart(part: string): boolean {
  return /^[^/\p{Cc}]+$/u.test(part) && part !== "." && part !== "..";
}

function keyPrefix({ host, prefix }: DestinationOptions): string {
  if (!isPathPart(host)) throw new CommandError("--host must be one name, such as submit1.example.org");
  const parts = prefix?.split("/").filter((part) => part !== "") ?? [];
  if (!parts.every(isPathPart)) throw new CommandError("--prefix must be a plain path, such as users/ann");
  return logKey({ host, path: parts.map((part) => `${part}/`).join("") });
}

function checkFolder(folder: string): void {
  try {
    if (statSync(folder).isDirectory()) return;
  } catch (error) {
    throw new CommandError(`cannot read ${folder}: ${causeOf(error)}`);
  }
  throw new CommandError(`${folder} is not a folder. To send one file, give its folder and --include`);
}

export async function syncSettings(folder: string, options: DestinationOptions, signal: AbortSignal) {
  const { include, exclude, dryRun = false, pack = false, resend } = options;
  checkFolder(folder);
  const prefix = keyPrefix(options);
  const bucket = options.bucket ?? process.env.JOBTRAIL_BUCKET;
  if (!bucket && !dryRun) throw new CommandError("set JOBTRAIL_BUCKET, or give --bucket");
  if (bucket?.includes("/")) throw new CommandError(`the bucket must be a bare name, not "${bucket}"`);
  const timezone = zoneOf(options).name;
  if (!findZone(timezone)) throw new CommandError("this machine's time zone has no name: give --timezone");
  const stateHome = () => process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
  return {
    folder,
    include,
    exclude,
    prefix,
    timezone,
    dryRun,
    pack,
    resend,
    signal,
    target: bucket
      ? { s3: await s3Client(), bucket, account: `${endpointOf()} ${process.env.AWS_ACCESS_KEY_ID}` }
      : null,
    stateFolder: resolve(options.state ?? join(stateHome(), "jobtrail")),
    release: manifest.version,
  } satisfies SyncSettings;
}
