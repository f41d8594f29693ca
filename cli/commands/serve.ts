import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { SHELL_FILE } from "../../lib/serve/connection.ts";
import { CommandError } from "../errors.ts";
import { parseCount, parseName, parseSeconds, withExamples } from "../options.ts";
import { note } from "../output/messages.ts";
import { DEFAULTS, type ServeOptions, startServing } from "../serving.ts";

export function define(command: Command): void {
  command
    .requiredOption("--data <folder>", "where the service keeps everything; made if it is missing", parseName)
    .option("--port <number>", `the API's port; 0 picks free ports (default: ${DEFAULTS.port})`, parsePort)
    .option("--s3-port <number>", "the S3 endpoint's port (default: the one after the API's)", parsePort)
    .option("--bind <address>", "the address to listen on (default: 127.0.0.1)", parseName)
    .option("--interval <seconds>", `the time between ticks (default: ${DEFAULTS.interval})`, parseSeconds)
    .option("--webhook <url>", "send alerts to this Mattermost or Slack webhook")
    .option("--alerts <file>", "the alert config: channels, routing and thresholds", parseName)
    .option(
      "--poll <bucket>",
      "read this existing bucket, with the usual AWS settings, and take no uploads",
      parseBucket,
    )
    .option("--poll-endpoint <url>", "where that bucket is, such as a lab's Ceph", parseEndpoint)
    .option(
      "--poll-interval <seconds>",
      `the time between its listings (default: ${DEFAULTS.pollInterval})`,
      parseSeconds,
    )
    .option(
      "--tick-history-days <days>",
      "how long to keep each tick's Entered and Exited (default: for ever)",
      parseCount,
    )
    .option("--verbose", "also print each file that is read, and stack traces")
    .action(serve);
  withExamples(command, [
    ["serve --data ~/.jobtrail", "Take uploads and answer queries on this machine"],
    ["serve --data ~/.jobtrail --poll lab-logs --poll-endpoint https://ceph.example.org", "Follow a lab's bucket"],
  ]);
}

async function serve(options: ServeOptions): Promise<void> {
  if (!options.poll && (options.pollEndpoint || options.pollInterval)) {
    throw new CommandError("--poll-endpoint and --poll-interval need --poll, which names the bucket");
  }
  const { connection, stopped } = await startServing(options);
  note(`jobtrail is serving ${options.data}`);
  note(`  API       ${connection.api}`);
  if (options.poll) note(`  Polling   s3://${options.poll}/logs/<host>/`);
  else note(`  Uploads   s3://${connection.bucket}/logs/<host>/ at ${connection.s3Endpoint}`);
  note(`  Secrets   ${join(options.data, "connection.json")}, and for a shell ${SHELL_FILE}`);
  await stopped;
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

function parseBucket(text: string): string {
  const bucket = /^(?:s3:\/\/)?([\w.:-]+)(?:\/(?:logs\/?)?)?$/.exec(text)?.[1];
  if (!bucket) throw new InvalidArgumentError("Give a bucket's name. Its keys must be logs/<host>/<path>.");
  return bucket;
}

function parseEndpoint(text: string): string {
  if (!/^https?:\/\/[^@]+$/.test(text) || !URL.canParse(text)) {
    throw new InvalidArgumentError("Give an address such as https://ceph.example.org.");
  }
  return text;
}
