import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Clients } from "../service/services.ts";
import type { Settings } from "../service/settings.ts";
import { type Credentials, localClients } from "./clients.ts";
import { ServeError } from "./errors.ts";
import { DEAD_LETTER_QUEUE, queueUrl } from "./names.ts";
import { type PolledBucket, polledClient } from "./polling.ts";
import { localSettings } from "./settings.ts";

const JSON_FILE = "connection.json";
export const SHELL_FILE = "connection.env";

/** How to reach a running service. Its token and key are good for every host. */
export interface Connection extends Credentials {
  api: string;
  token: string;
  s3Endpoint: string;
  bucket: string;
  region: string;
  polled?: PolledBucket;
}

/** The JSON comes last and appears whole, so that a script can wait for it. */
export async function writeConnection(folder: string, connection: Connection): Promise<void> {
  await writePrivately(join(folder, SHELL_FILE), shellSettings(connection));
  await writePrivately(join(folder, JSON_FILE), `${JSON.stringify(connection, null, 2)}\n`);
}

export async function removeConnection(folder: string): Promise<void> {
  await rm(join(folder, JSON_FILE), { force: true });
}

export async function readConnection(folder: string): Promise<Connection> {
  const path = join(folder, JSON_FILE);
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = code === "ENOENT" ? `is \`jobtrail serve --data ${folder}\` running?` : message;
    throw new ServeError(`cannot read ${path}: ${reason}`, { cause });
  }
}

export interface ServedFolder {
  connection: Connection;
  clients: Clients;
  settings: Settings;
  deadLetterQueueUrl: string;
}

/** The bucket, tables and queue of the service that is running on a folder, for whoever can read its key. */
export async function connectToFolder(folder: string): Promise<ServedFolder> {
  const connection = await readConnection(folder);
  const { s3Endpoint, accessKeyId, secretAccessKey, polled } = connection;
  const clients = localClients(s3Endpoint, { accessKeyId, secretAccessKey });
  return {
    connection,
    clients: polled ? { ...clients, s3: await polledClient(polled) } : clients,
    settings: { ...localSettings(s3Endpoint), bucket: polled?.bucket ?? connection.bucket },
    deadLetterQueueUrl: queueUrl(s3Endpoint, DEAD_LETTER_QUEUE),
  };
}

/** What the command, `jobtrail sync` and the AWS CLI read. A polled bucket has keys of its own. */
export function environmentOf(connection: Connection): Record<string, string> {
  const uploading = {
    JOBTRAIL_BUCKET: connection.bucket,
    AWS_ENDPOINT_URL: connection.s3Endpoint,
    AWS_REGION: connection.region,
    AWS_DEFAULT_REGION: connection.region,
    AWS_ACCESS_KEY_ID: connection.accessKeyId,
    AWS_SECRET_ACCESS_KEY: connection.secretAccessKey,
  };
  return { JOBTRAIL_URL: connection.api, JOBTRAIL_TOKEN: connection.token, ...(!connection.polled && uploading) };
}

function shellSettings(connection: Connection): string {
  const lines = Object.entries(environmentOf(connection)).map(([name, value]) => `export ${name}='${value}'\n`);
  // The SDK prefers a profile to keys in the environment.
  return (connection.polled ? "" : "unset AWS_PROFILE AWS_SESSION_TOKEN\n") + lines.join("");
}

async function writePrivately(path: string, text: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { force: true });
  await writeFile(draft, text, { mode: 0o600, flag: "wx" });
  await rename(draft, path);
}
