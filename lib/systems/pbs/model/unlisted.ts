import pLimit from "p-limit";
import { allEntries, type Dataset } from "../../../core/dataset.ts";
import type { DerivedFacts, Join } from "../../../core/system.ts";
import { type Absence, isNewer } from "./facts.ts";
import { pbsJobs } from "./job-type.ts";
import { type QueueSnapshot, queueHours } from "./queue-hours.ts";

type Server = string | null;

interface Departure {
  id: string;
  absence: Required<Absence>;
}

const HOURS_A_PAGE = 24;
const PARALLEL_READS = 16;

/** The snapshots that would list these jobs: one of the same user, of the whole server, or of every server. */
function scopesOf(server: Server): Server[] {
  return [server, server?.split("/", 1)[0] ?? null, null];
}

/**
 * The hours whose jobs may have a new first absence, each with the later hours that hold the next complete snapshot
 * of its servers. It goes back from the newest hour, and as a rule stops at the one before it.
 */
async function hoursToExamine(changed: Set<string>, dataset: Dataset, host: string): Promise<Map<string, string[]>> {
  const oldestChanged = [...changed].sort()[0] ?? "";
  const nextComplete = new Map<Server, string>();
  const hours = new Map<string, string[]>();
  const page = (after: string | null) =>
    dataset.rows(queueHours, host, { after, descending: true, limit: HOURS_A_PAGE });
  for await (const { id, row } of allEntries(page)) {
    const closing = row.listed.flatMap((server) => {
      const candidates = scopesOf(server).flatMap((scope) => nextComplete.get(scope) ?? []);
      return candidates.sort().slice(0, 1);
    });
    if (changed.has(id) || closing.some((hour) => changed.has(hour))) hours.set(id, [...new Set(closing)].sort());
    if (row.complete.includes(null)) nextComplete.clear();
    for (const server of row.complete) nextComplete.set(server, id);
    if (id < oldestChanged && ![...nextComplete.values()].some((hour) => changed.has(hour))) break;
  }
  return hours;
}

/** For each job that `snapshots` list last, the first complete snapshot of its server after that. */
function* departures(snapshots: readonly QueueSnapshot[], later: readonly QueueSnapshot[]): Generator<Departure> {
  const listedLater = new Set(later.flatMap(({ ids }) => ids));
  const complete = [...snapshots, ...later].filter((snapshot) => snapshot.complete);
  for (const listing of snapshots) {
    const next = complete.find((other) => scopesOf(listing.server).includes(other.server) && isNewer(other, listing));
    if (!next) continue;
    const absence = {
      type: "unlisted",
      at: next.at,
      path: next.path,
      version: next.version,
      listedAt: listing.at,
    } as const;
    for (const id of listing.ids) if (!listedLater.has(id)) yield { id, absence };
  }
}

/** Marks the jobs that one snapshot listed and a newer one does not. */
export const unlistedJobs: Join = {
  name: "pbs-unlisted",
  watches: [queueHours],
  async derive(changed, dataset, host) {
    const snapshotsOf = async (hour: string) => (await dataset.items(queueHours, host.name, hour))[0]?.snapshots ?? [];
    const limit = pLimit(PARALLEL_READS);
    const derived: DerivedFacts[] = [];
    for (const [hour, closing] of await hoursToExamine(new Set(changed.map(({ id }) => id)), dataset, host.name)) {
      const [own = [], ...later] = await Promise.all([hour, ...closing].map(snapshotsOf));
      const mark = async ({ id, absence }: Departure) => {
        // A job that came back is marked when the hour that lists it last is examined.
        const jobs = await dataset.items(pbsJobs, host.name, id);
        const cameBack = jobs.length > 0 && jobs.every((job) => (job.lastListed ?? 0) > absence.listedAt);
        if (!cameBack) derived.push({ kind: pbsJobs.name, id, facts: [absence] });
      };
      await Promise.all(Array.from(departures(own, later.flat()), (departure) => limit(mark, departure)));
    }
    return derived;
  },
};
