import pLimit from "p-limit";
import { allEntries, type Dataset } from "../../../core/dataset.ts";
import type { DerivedFacts, Join } from "../../../core/system.ts";
import { type Absence, isNewer } from "./facts.ts";
import { parentOf } from "./ids.ts";
import { pbsJobs } from "./job-type.ts";
import { type QueueSnapshot, queueHours, type Server, scopesOf, speaksFor } from "./queue-hours.ts";

interface Departure {
  id: string;
  absence: Required<Absence>;
}

const HOURS_A_PAGE = 24;
const PARALLEL_READS = 16;

/**
 * The hours whose jobs may have a new first absence, each with the later hours that hold the next complete snapshot
 * of its servers. It goes back from the newest hour, and as a rule stops at the one before it.
 */
async function hoursToExamine(changed: Set<string>, dataset: Dataset, host: string): Promise<Map<string, string[]>> {
  const oldestChanged = [...changed].sort()[0] ?? "";
  const nextComplete = new Map<Server, string>();
  const nextOf = (server: Server) =>
    scopesOf(server)
      .flatMap((scope) => nextComplete.get(scope) ?? [])
      .sort()
      .slice(0, 1);
  /** For an array that the next complete snapshots fold, the first hour after those, if there is one. */
  const pastFold = new Map<string, { server: Server; next: string[] }>();
  const hours = new Map<string, string[]>();
  const page = (after: string | null) =>
    dataset.rows(queueHours, host, { after, descending: true, limit: HOURS_A_PAGE });
  for await (const { id, row } of allEntries(page)) {
    const { arrays = [], folded = [] } = row;
    const closing = [...row.listed.flatMap(nextOf), ...arrays.flatMap((array) => pastFold.get(array)?.next ?? [])];
    if (changed.has(id) || closing.some((hour) => changed.has(hour))) hours.set(id, [...new Set(closing)].sort());
    const stillFolded = new Map(folded);
    for (const [array, { server }] of pastFold) {
      if (!stillFolded.has(array) && scopesOf(server).some((scope) => row.complete.includes(scope)))
        pastFold.delete(array);
    }
    for (const [array, server] of folded)
      if (!pastFold.has(array)) pastFold.set(array, { server, next: nextOf(server) });
    if (row.complete.includes(null)) nextComplete.clear();
    for (const server of row.complete) nextComplete.set(server, id);
    const closers = [...nextComplete.values(), ...[...pastFold.values()].flatMap(({ next }) => next)];
    if (id < oldestChanged && !closers.some((hour) => changed.has(hour))) break;
  }
  return hours;
}

/** For each job that `snapshots` list last, the first snapshot after that which speaks for it. */
function* departures(snapshots: readonly QueueSnapshot[], later: readonly QueueSnapshot[]): Generator<Departure> {
  const listedLater = new Set(later.flatMap(({ ids }) => ids));
  for (const listing of snapshots) {
    const newer = [...snapshots, ...later].filter((other) => isNewer(other, listing));
    for (const id of listing.ids) {
      const next = !listedLater.has(id) && newer.find((other) => speaksFor(other, listing.server, parentOf(id)));
      if (!next) continue;
      const { at, path, version } = next;
      yield { id, absence: { type: "unlisted", at, path, version, listedAt: listing.at } };
    }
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
