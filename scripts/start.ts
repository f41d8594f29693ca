// What `npm start` runs: serves .jobtrail/, uploads the examples, and shows them as the API gives them back.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { CommandError, EXIT } from "../cli/errors.ts";
import { reportFailure } from "../cli/failure.ts";
import { startServing } from "../cli/serving.ts";
import { type Connection, connectToFolder, environmentOf, SHELL_FILE } from "../lib/serve/connection.ts";
import { FolderInUse } from "../lib/serve/errors.ts";
import { logKey } from "../lib/service/store/log-key.ts";
import { inParallel } from "../lib/util/concurrency.ts";
import { DIST, filesUnder, ROOT } from "./build/paths.ts";

const DATA = ".jobtrail";
const CATCH_UP_SECONDS = 120;

/** Each is a heading and the command whose answer goes under it. */
const SHOWN: [heading: string, command: string[]][] = [
  ["Sites", ["report"]],
  ["What is wrong", ["diagnose", "--limit", "5"]],
  ["Workflows", ["workflows"]],
  ["Why a workflow failed", ["workflow", "sweep-8900"]],
  ["PBS usage", ["usage"]],
  ["PBS nodes and queues", ["nodes"]],
  ["Changes", ["changes"]],
  ["CRAB tasks", ["tasks"]],
  ["Alerts", ["alerts"]],
];

/** Each folder in examples/ is a host. */
async function uploadExamples(): Promise<string> {
  const { clients, settings } = await connectToFolder(DATA);
  const folders = readdirSync(join(ROOT, "examples"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const files = folders.flatMap(({ name: host }) =>
    [...filesUnder(`examples/${host}`)].map((file) => ({ host, file, path: relative(`examples/${host}`, file) })),
  );
  await inParallel(files, async ({ file, ...logFile }) => {
    const Metadata = { timezone: "UTC", mtime: String(statSync(join(ROOT, file)).mtimeMs / 1000) };
    const object = { Bucket: settings.bucket, Key: logKey(logFile), Body: readFileSync(join(ROOT, file)), Metadata };
    await clients.s3.send(new PutObjectCommand(object));
  });
  clients.s3.destroy();
  return `Uploaded ${files.length} files from examples/, as the hosts ${folders.map(({ name }) => name).join(", ")}.`;
}

async function catchUp({ api, token }: Connection): Promise<void> {
  for (const deadline = Date.now() + CATCH_UP_SECONDS * 1000; Date.now() < deadline; await sleep(100)) {
    const response = await fetch(`${api}/v1/hosts`, { headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new CommandError(`${api}/v1/hosts answered ${response.status}`, EXIT.service);
    const { hosts } = (await response.json()) as { hosts: { pending: number }[] };
    if (hosts.every(({ pending }) => pending === 0)) return;
  }
  console.log("Some uploads are still being read, so these numbers will grow.");
}

async function show(connection: Connection, heading: string, command: string[]): Promise<void> {
  console.log(`\n== ${heading}: npx jobtrail ${command.join(" ")}\n`);
  const env = { ...process.env, ...environmentOf(connection) };
  const child = spawn(process.execPath, [join(DIST, "cli.js"), ...command], { env, stdio: "inherit" });
  const [code] = await once(child, "exit");
  if (code) throw new CommandError(`jobtrail ${command.join(" ")} failed`, code);
}

function nextSteps({ api, bucket, s3Endpoint, token }: Connection): string {
  return `
== Dashboard

  ${api}/#token=${token}

== Your own logs, from another terminal

  . ${DATA}/${SHELL_FILE}
  aws s3 sync path/to/logs s3://${bucket}/logs/my-host/ --endpoint-url ${s3Endpoint}
  curl -H "Authorization: Bearer $JOBTRAIL_TOKEN" ${api}/v1/report
  npx jobtrail report --host my-host
`;
}

/** A signal to npm ends the shell that it started, and goes no further. */
function stopWithParent(): void {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGTERM"), 500).unref();
}

// The lock file holds a release of the SDK that runs on Node 20, so its notice about later ones is of no use.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
stopWithParent();

try {
  // The examples' alerts get a table of their own, and would otherwise land in the middle of another.
  const tour = new EventEmitter();
  const serving = await startServing({ data: DATA, interval: 1 }, once(tour, "end")).catch((error) => {
    if (error.cause instanceof FolderInUse) return null;
    throw error;
  });
  const { connection } = serving ?? (await connectToFolder(DATA));
  console.log(await uploadExamples());
  await catchUp(connection);
  for (const [heading, command] of SHOWN) await show(connection, heading, command);
  tour.emit("end");
  console.log(nextSteps(connection));
  console.log(
    serving
      ? `Serving ${DATA}/ at ${connection.api} until you press Ctrl-C.`
      : `Another process is serving ${DATA}/ at ${connection.api}, and goes on doing so.`,
  );
  await serving?.stopped;
} catch (error) {
  process.exit(reportFailure(error));
}
