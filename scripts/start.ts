// What `npm start` runs: serves .jobtrail/, uploads the examples, and shows a short tour of them.
import { execFile } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ListObjectsV2Command, PutObjectCommand } from "@aws-sdk/client-s3";
import { CommandError, EXIT } from "../cli/errors.ts";
import { reportFailure } from "../cli/failure.ts";
import { startServing } from "../cli/serving.ts";
import { type Connection, connectToFolder, environmentOf, SHELL_FILE } from "../lib/serve/connection.ts";
import { FolderInUse } from "../lib/serve/errors.ts";
import { startRuntime } from "../lib/serve/runtime.ts";
import { logKey } from "../lib/service/store/log-key.ts";
import { inParallel } from "../lib/util/concurrency.ts";
import { DIST } from "./build/paths.ts";
import { daysToYesterday, movedExamples } from "./examples.ts";

const DATA = ".jobtrail";
const CATCH_UP_SECONDS = 120;

/** Holds the number of days that the examples were moved by. Moved by another, they would count again as new jobs. */
const MOVED_BY_FILE = join(DATA, "examples-moved-by");
const STALE_AFTER_DAYS = 7;

/** Each is a question, the command that answers it, and how many lines of the answer to show. */
const TOUR: [question: string, command: string, lines: number][] = [
  ["Which sites waste time?", "report", 5],
  ["What is wrong?", "diagnose", 4],
  ["Which CRAB tasks need me?", "tasks", 6],
  ["How are my workflows?", "workflows", 3],
  ["Who used the cores and GPUs?", "usage --system all --by system", 5],
];

const keyOf = (file: string) => logKey({ host: file.replace(/\/.*/, ""), path: file.replace(/^[^/]*\//, "") });
const movedBefore = () => (existsSync(MOVED_BY_FILE) ? Number(readFileSync(MOVED_BY_FILE, "utf8")) : null);
const isStale = (days: number | null) => days === null || daysToYesterday() - days > STALE_AFTER_DAYS;

/** Deletes a data folder whose examples have aged, unless it is being served or holds any other file. */
async function deleteStaleExamples(): Promise<void> {
  if (!existsSync(DATA) || !isStale(movedBefore())) return;
  // Whatever keeps it from starting is reported by the start that follows.
  const runtime = await startRuntime({ folder: DATA, intervalSeconds: 60 }).catch(() => null);
  if (!runtime) return;
  const { clients, settings } = await connectToFolder(DATA);
  const { Contents = [], IsTruncated } = await clients.s3.send(new ListObjectsV2Command({ Bucket: settings.bucket }));
  clients.s3.destroy();
  await runtime.stop();
  const undated = (key = "") => key.replace(/\d{8}$/, "");
  const examples = new Set(Object.keys(movedExamples()).map((file) => undated(keyOf(file))));
  const holdsOnlyExamples = Contents.length > 0 && Contents.every(({ Key }) => examples.has(undated(Key)));
  if (holdsOnlyExamples && !IsTruncated) rmSync(DATA, { recursive: true });
}

/** Each folder in examples/ is a host. */
async function uploadExamples(): Promise<string> {
  const days = movedBefore() ?? daysToYesterday();
  writeFileSync(MOVED_BY_FILE, `${days}\n`);
  const { clients, settings } = await connectToFolder(DATA);
  await inParallel(Object.entries(movedExamples(days)), async ([file, text]) => {
    const [Body, Metadata] = [Buffer.from(text), { timezone: "UTC" }];
    await clients.s3.send(new PutObjectCommand({ Bucket: settings.bucket, Key: keyOf(file), Body, Metadata }));
  });
  clients.s3.destroy();
  return isStale(days)
    ? `The examples have aged. To renew them, delete ${DATA}/, which also holds what you uploaded.`
    : "The examples are a recent week at an invented lab, with HTCondor, Slurm, PBS, CRAB and Pegasus.";
}

async function catchUp({ api, token }: Connection): Promise<void> {
  for (const deadline = Date.now() + CATCH_UP_SECONDS * 1000; Date.now() < deadline; await sleep(100)) {
    // On a busy machine, the server may close a kept connection just as it is used again.
    const headers = { authorization: `Bearer ${token}`, connection: "close" };
    const response = await fetch(`${api}/v1/hosts`, { headers });
    if (!response.ok) throw new CommandError(`${api}/v1/hosts answered ${response.status}`, EXIT.service);
    const { hosts } = (await response.json()) as { hosts: { pending: number }[] };
    if (hosts.every(({ pending }) => pending === 0)) return;
  }
  console.log("Some uploads are still being read, so these numbers will grow.");
}

async function tourStop(connection: Connection, [question, command, lines]: (typeof TOUR)[number]): Promise<string> {
  const env = { ...process.env, ...environmentOf(connection) };
  const { stdout } = await promisify(execFile)(process.execPath, [join(DIST, "cli.js"), ...command.split(" ")], {
    env,
  });
  const all = stdout.split("\n").filter(Boolean);
  const shown = all.length > lines ? [...all.slice(0, lines), "..."] : all;
  return `\n== ${question}  npx jobtrail ${command}\n${shown.join("\n")}`;
}

function nextSteps({ api, token }: Connection): string {
  return `
== In another terminal: any of these in full, with what it lacks, or your own logs
  . ${DATA}/${SHELL_FILE}
  npx jobtrail report
  npx jobtrail sync path/to/logs --host my-host

== The dashboard
  ${api}/#token=${token}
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
  await deleteStaleExamples();
  // The examples' alerts would otherwise land in the middle of the tour.
  const tour = new EventEmitter();
  const serving = await startServing({ data: DATA, interval: 1 }, once(tour, "end")).catch((error) => {
    if (error.cause instanceof FolderInUse) return null;
    throw error;
  });
  const { connection } = serving ?? (await connectToFolder(DATA));
  console.log(await uploadExamples());
  await catchUp(connection);
  console.log((await Promise.all(TOUR.map((stop) => tourStop(connection, stop)))).join("\n"));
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
