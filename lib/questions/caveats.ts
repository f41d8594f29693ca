import { posix } from "node:path";
import type { Basis, Caveat } from "../core/caveat.ts";
import type { Dataset } from "../core/dataset.ts";
import { FLAWED_FILES, flawedUntil, SAME_LOGS_TWICE, UNREAD_FILES } from "../core/file-flaws.ts";
import { FOLDED_ARRAYS } from "../core/folded-arrays.ts";
import { groupBy, sumOf } from "../core/rows.ts";
import { SYSTEMS } from "../systems/index.ts";
import { inParallel } from "../util/concurrency.ts";
import { count } from "../util/wording.ts";

const FILES_NAMED = 3;
/** With more growing files than this, the folder is still sent from both hosts as a rule. */
const TWINS_LOOKED_UP = 50;

const SEE_FILES = "`jobtrail files` gives each problem.";

interface CaveatQuery extends Basis {
  hosts: readonly string[];
  /** By default the clock's. */
  now?: number;
}

type Flawed = { path: string; cause: string };

const hostOf = (twin: string) => twin.split("/", 1)[0] ?? "";

function someOf<T>(files: readonly T[], describe: (file: T) => string): string {
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : "";
  return files.slice(0, FILES_NAMED).map(describe).join(", ") + more;
}

function messageOf(kind: string, host: string, files: readonly Flawed[]): string {
  const some = count(files.length, "file");
  if (kind === SAME_LOGS_TWICE) {
    const named = someOf(files, ({ path, cause }) => `${path} (also from ${hostOf(cause)})`);
    return `Jobs count twice, as ${some} of ${host} came from another host too: ${named}. Sync the folder from one host only, and leave the other out of the answers with jobtrail host add NAME --hidden. Deleting its files takes no jobs away.`;
  }
  const named = someOf(files, ({ path, cause }) => `${path} (${cause})`);
  if (kind === UNREAD_FILES) {
    return `${some} could not be read in full, so jobs may be missing: ${named}. Put a whole copy in the place of each. ${SEE_FILES}`;
  }
  return kind === "implausible-time"
    ? `Times that cannot be true were left out of ${some}: ${named}. Check the clock and time zone of the machine that wrote them, and correct the stamps.`
    : `${named}. ${SEE_FILES}`;
}

function isBeside(file: string, path: string): boolean {
  const folder = posix.dirname(posix.normalize(file));
  return folder === "." || posix.normalize(path).startsWith(posix.join(folder, "/"));
}

/** A log counts twice only as far as the other host sent it too, however long this host's copy goes on. */
async function sharedSince(dataset: Dataset, files: Flawed[], from: number | undefined): Promise<Flawed[]> {
  if (from === undefined || files.length > TWINS_LOOKED_UP) return files;
  const shared = await inParallel(files, async (file) => {
    const [host, path] = [hostOf(file.cause), file.cause.slice(file.cause.indexOf("/") + 1)];
    const [twin] = (await dataset.files(host, { prefix: path, limit: 1 })).entries;
    return twin?.path === path && flawedUntil(twin.modified) <= from ? [] : [file];
  });
  return shared.flat();
}

/** What is wrong with single files, as one caveat for each host and kind. */
export async function fileCaveats(dataset: Dataset, query: CaveatQuery): Promise<Caveat[]> {
  const { hosts, window, systems } = query;
  const groups = new Map<string, { kind: string; host: string; files: Flawed[] }>();
  const rows = await dataset.totals(FLAWED_FILES, { hosts, by: ["host", "kind", "path", "system", "cause"] });
  const own = rows.length > 0 && (await query.beside?.());
  for (const row of rows) {
    const { host, kind, path, system, cause, sums } = row;
    if (own && (host !== own.host || !isBeside(own.path, path))) continue;
    // A file that was refused before its format could be told may be any system's.
    if (system !== "" && systems && !systems.includes(system)) continue;
    if (sums.until <= (window?.from ?? 0) || (kind === SAME_LOGS_TWICE && !hosts.includes(hostOf(cause)))) continue;
    const group = groups.get(`${host}/${kind}`) ?? { kind, host, files: [] };
    groups.set(`${host}/${kind}`, group);
    group.files.push(row);
  }
  const caveats = await inParallel([...groups.values()], async ({ kind, host, files: all }) => {
    const files = kind === SAME_LOGS_TWICE ? await sharedSince(dataset, all, window?.from) : all;
    return files.length > 0 ? [{ kind, host, message: messageOf(kind, host, files) }] : [];
  });
  return caveats.flat();
}

async function arrayCaveats(dataset: Dataset, { hosts, systems, waitingAt }: CaveatQuery): Promise<Caveat[]> {
  if (waitingAt === undefined) return [];
  const all = await dataset.totals(FOLDED_ARRAYS, { hosts, by: ["host", "system", "id"] });
  const asked = all.filter(({ system, sums }) => (systems?.includes(system) ?? true) && sums.submitted <= waitingAt);
  return groupBy(asked, ({ host }) => host).map((arrays) => {
    const jobs = count(
      sumOf(arrays, ({ sums }) => sums.uncounted),
      "waiting job",
    );
    const message =
      `The counts may lack ${jobs} of arrays that the logs do not list task by task: ${someOf(arrays, ({ id }) => id)}. ` +
      "Each task counts once it starts, or is listed by itself.";
    return { kind: "unlisted-jobs", host: arrays[0].host, message };
  });
}

async function refillCaveats(dataset: Dataset, hosts: readonly string[]): Promise<Caveat[]> {
  const refilling = (await dataset.refillingHosts?.()) ?? [];
  const message = "Totals are still being computed from what an earlier release stored. Ask again in a few minutes.";
  return refilling.filter((host) => hosts.includes(host)).map((host) => ({ kind: "refilling", host, message }));
}

/** All that an answer over these hosts, systems and times lacks. Empty when its input is whole. */
export async function caveatsOf(dataset: Dataset, query: CaveatQuery): Promise<Caveat[]> {
  const { hosts, window, systems, now = Math.floor(Date.now() / 1000) } = query;
  const scope = { dataset, hosts, now, from: window?.from, to: window?.to };
  const asked = SYSTEMS.filter(({ name }) => systems?.includes(name) ?? true);
  const found = await Promise.all([
    fileCaveats(dataset, query),
    ...asked.map((system) => system.caveats?.(scope) ?? []),
    arrayCaveats(dataset, query),
    refillCaveats(dataset, hosts),
  ]);
  return found.flat();
}
