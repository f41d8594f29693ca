import pLimit from "p-limit";
import { isPackPath } from "../parse/file-pack.ts";
import { withLogsOf } from "./archive.ts";
import { AN_ARCHIVE } from "./content.ts";
import { denialByName } from "./deny.ts";
import type { Verdict } from "./memory.ts";
import { Packer } from "./packer.ts";
import { failure, type Outcome, type Pass, send } from "./send.ts";
import type { LocalFile } from "./walk.ts";

const FILES_AT_ONCE = 6;
/** After this many failures in a row the fault is the bucket's, and the other files would only wait to fail too. */
const FAILURES_TO_GIVE_UP = 12;
/** No lifecycle rule removes an object sooner. */
const LEAST_RETENTION_MS = 24 * 3600 * 1000;

const EXPIRED = { action: "expired", reason: "sent before, and no longer in the bucket. --resend sends it" } as const;
const A_PACK = { action: "unreadable", reason: "it is a pack. Copy a bucket with aws s3 sync or rclone" } as const;

type Outcomes = [path: string, outcome: Outcome][];

async function sendArchive(archive: LocalFile, pass: Pass): Promise<Outcomes> {
  const outcomes: Outcomes = [];
  await withLogsOf(archive, async (logs) => {
    for (const log of logs) outcomes.push([log.path, await send(log, false, pass)]);
  }).catch((error: unknown) => outcomes.push([archive.path, failure(error)]));
  return outcomes.length > 0 ? outcomes : [[archive.path, { action: "skipped", reason: "an archive with no log" }]];
}

/** Null if the file must be tried again. */
function verdictOf({ path }: LocalFile, outcomes: Outcomes): Verdict | null {
  const logs: [string, string][] = [];
  for (const [sent, outcome] of outcomes) {
    if ("etag" in outcome && outcome.etag) logs.push([outcome.path ?? sent, outcome.etag]);
    else if (outcome.action !== "skipped") return null;
    else if (sent === path) return { reason: outcome.reason };
  }
  return logs[0]?.[0] === path ? { etag: logs[0][1] } : { logs };
}

/** What the notes alone tell of a file. Null if it must be opened. */
function recalled(local: LocalFile, { memory, startedMs }: Pass): Outcomes | null {
  const { path } = local;
  const { verdict, trusted, isUnchanged } = memory.recall(local);
  if (!verdict || !isUnchanged) return null;
  if ("reason" in verdict) return trusted ? [[path, { action: "skipped", reason: verdict.reason }]] : null;
  const { objects } = memory;
  const sent: [string, string?][] =
    "logs" in verdict ? verdict.logs : "pack" in verdict ? [[verdict.pack]] : [[path, verdict.etag]];
  const present = sent.filter(([key]) => objects.has(key));
  if (present.some(([key, etag]) => etag !== undefined && objects.get(key) !== etag)) return null;
  if (present.length < sent.length)
    return startedMs - local.stats.ctimeMs >= LEAST_RETENTION_MS ? [[path, EXPIRED]] : null;
  if (!trusted) return null;
  return sent.map(([key]) => [sent.length > 1 ? key : path, { action: "unchanged", bytesSent: 0, etag: null }]);
}

async function syncFile(local: LocalFile, packer: Packer | null, pass: Pass): Promise<Outcomes> {
  const { path } = local;
  if (isPackPath(path)) return [[path, A_PACK]];
  const denial = denialByName(path) ?? (local.linksToCredential ? "a link to a credential" : null);
  if (denial !== null) return [[path, { action: "skipped", reason: denial }]];
  const known = recalled(local, pass);
  if (known) return known;
  const outcome = await send(local, packer !== null, pass);
  if ("bytes" in outcome) {
    await packer?.add(local, outcome);
    return [];
  }
  const isArchive = outcome.action === "skipped" && outcome.reason === AN_ARCHIVE;
  const outcomes: Outcomes = isArchive ? await sendArchive(local, pass) : [[path, outcome]];
  const verdict = verdictOf(local, outcomes);
  if (verdict) pass.memory.remember(local, verdict, pass.startedMs);
  return outcomes;
}

/** Brings the bucket up to date. Status reports go first and in no pack, as alerts wait for them. Nothing is deleted. */
export async function syncFiles(reports: readonly LocalFile[], logs: readonly LocalFile[], pass: Pass) {
  const limit = pLimit(FILES_AT_ONCE);
  let failuresInARow = 0;
  let untried = 0;
  const sync = async (local: LocalFile, packer: Packer | null) => {
    if (pass.signal.aborted || failuresInARow >= FAILURES_TO_GIVE_UP) {
      untried++;
      return;
    }
    for (const [path, outcome] of await syncFile(local, packer, pass)) {
      if (outcome.action === "failed") failuresInARow++;
      if (outcome.action === "uploaded" || outcome.action === "appended") failuresInARow = 0;
      if (!(pass.signal.aborted && outcome.action === "failed")) pass.onOutcome(path, outcome);
    }
  };
  // Oldest first, as the next rotation removes the oldest file.
  const syncAll = (files: readonly LocalFile[], packer: Packer | null) =>
    Promise.all(files.toSorted((a, b) => a.stats.mtimeMs - b.stats.mtimeMs).map((local) => limit(sync, local, packer)));
  await syncAll(reports, null);
  const packer = new Packer(pass);
  await syncAll(logs, packer);
  await packer.flush();
  return { untried };
}
