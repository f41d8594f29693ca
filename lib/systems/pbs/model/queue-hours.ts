import type { EntityType, Source } from "../../../core/entity.ts";
import type { SnapshotRef } from "./facts.ts";
import { parentOf } from "./ids.ts";

export type Server = string | null;

/** The jobs that one snapshot lists for one server. */
export interface QueueFact {
  at: number;
  /**
   * Null where nothing names it, as in an idle Torque's `<Data></Data>`. Such a snapshot speaks for every server.
   * One user's jobs are under `server/user`.
   */
  server: Server;
  complete: boolean;
  ids: string[];
  /** The live arrays that it lists by their parent alone, as without `-t`. It says nothing of their subjobs. */
  folded?: string[];
}

export type QueueSnapshot = QueueFact & SnapshotRef;

export interface QueueHour {
  /** Oldest first. Each keeps only the ids that no later one of this hour lists. */
  snapshots: QueueSnapshot[];
}

export interface QueueHourRow {
  /** The servers that it lists jobs of, and those that it has a complete snapshot of. */
  listed: Server[];
  complete: Server[];
  /** The arrays that it lists subjobs of, and those whose subjobs none of its complete snapshots speaks for. */
  arrays?: string[];
  folded?: [array: string, server: Server][];
  newest: number;
}

/** Sorts by time. */
export function hourId(at: number): string {
  return String(Math.floor(Math.max(0, at) / 3600)).padStart(8, "0");
}

function lastListings(sources: readonly Source<QueueFact>[]): QueueSnapshot[] {
  const snapshots = sources
    .flatMap(({ path, version, facts }) => facts.map((fact) => ({ ...fact, path, version })))
    .sort((a, b) => a.at - b.at);
  const listedLater = new Set<string>();
  for (const snapshot of snapshots.toReversed()) {
    snapshot.ids = snapshot.ids.filter((id) => !listedLater.has(id));
    for (const id of snapshot.ids) listedLater.add(id);
  }
  return snapshots;
}

function serversOf(snapshots: readonly QueueSnapshot[]): Server[] {
  return [...new Set(snapshots.map(({ server }) => server))];
}

/** The snapshots that would list these jobs: one of the same user, of the whole server, or of every server. */
export function scopesOf(server: Server): Server[] {
  return [server, server?.split("/", 1)[0] ?? null, null];
}

/** Whether a snapshot would list a job of `server` that is still there. `array` is a subjob's parent. */
export function speaksFor(snapshot: QueueFact, server: Server, array: string | null): boolean {
  return (
    snapshot.complete && scopesOf(server).includes(snapshot.server) && !(array && snapshot.folded?.includes(array))
  );
}

function arraysOf(snapshots: readonly QueueSnapshot[]): Pick<QueueHourRow, "arrays" | "folded"> {
  const arrays = [...new Set(snapshots.flatMap(({ ids }) => ids.flatMap((id) => parentOf(id) ?? [])))];
  const servers = new Map(snapshots.flatMap(({ folded = [], server }) => folded.map((array) => [array, server])));
  const folded = [...servers].filter(([array, server]) => !snapshots.some((each) => speaksFor(each, server, array)));
  return { ...(arrays.length > 0 && { arrays }), ...(folded.length > 0 && { folded }) };
}

/**
 * The `qstat` snapshots of one hour, which show when a job left the queue. One entity for all time would
 * grow for ever, and one for each snapshot would store the whole queue every few minutes.
 */
export const queueHours: EntityType<QueueFact, QueueHour, QueueHourRow> = {
  name: "pbs-queue-hour",
  system: "pbs",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_id, sources) => [{ snapshots: lastListings(sources) }],
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: ({ snapshots }) => ({
    listed: serversOf(snapshots.filter(({ ids }) => ids.length > 0)),
    complete: serversOf(snapshots.filter(({ complete }) => complete)),
    ...arraysOf(snapshots),
    newest: snapshots.at(-1)?.at ?? 0,
  }),
  compact(sources) {
    const snapshots = lastListings(sources);
    return sources.map((source) => ({
      ...source,
      facts: snapshots
        .filter(({ path, version }) => path === source.path && version === source.version)
        .map(({ path: _path, version: _version, ...fact }) => fact),
    }));
  },
};
