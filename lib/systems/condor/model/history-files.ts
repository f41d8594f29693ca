import { allEntries, type Dataset, type Window } from "../../../core/dataset.ts";
import { compareText, type EntityType } from "../../../core/entity.ts";
import { livePath } from "../../../core/rotation.ts";
import { groupBy } from "../../../core/rows.ts";
import { CONDOR_JOBS } from "../entities.ts";
import type { JobAd } from "./job-ad.ts";

/** What one history file holds. Part of the stored format. */
export type HistoryFile = {
  /** The schedd's name, or else the path that the file had while it was written. */
  of: string;
  /** When its first and its last job left the queue, and the longest time between two. */
  first: number;
  last: number;
  pause: number;
  /** Its highest job id. */
  cluster: number;
  proc: number;
};

const IDS_TRIED = 20;

/** An entity is the files that began in one month, such as `2025-03`. */
export const historyFilesId = ({ first }: HistoryFile) => new Date(first * 1000).toISOString().slice(0, 7);

export function withAd(file: HistoryFile | undefined, path: string, id: string, { since, globalId }: JobAd) {
  const dot = id.indexOf(".");
  const [cluster, proc] = [Number(id.slice(0, dot)), Number(id.slice(dot + 1))];
  if (!file)
    return { of: globalId?.split("#", 1)[0] || livePath(path), first: since, last: since, pause: 0, cluster, proc };
  const highest = (cluster - file.cluster || proc - file.proc) > 0 ? { cluster, proc } : file;
  const [last, pause] = [Math.max(file.last, since), Math.max(file.pause, since - file.last)];
  return { of: file.of, first: file.first, last, pause, cluster: highest.cluster, proc: highest.proc };
}

/** In the order in which they began. Of the copies of one file, made as it grew, only the longest is kept. */
function withoutCopies(files: readonly HistoryFile[]): HistoryFile[] {
  const sorted = files.toSorted(
    (a, b) =>
      a.first - b.first || compareText(a.of, b.of) || b.last - a.last || b.cluster - a.cluster || b.proc - a.proc,
  );
  return groupBy(sorted, ({ first, of }) => `${first} ${of}`).map(([longest]) => longest);
}

export const HISTORY_FILES: EntityType<HistoryFile, HistoryFile[], HistoryFile[]> = {
  name: "condor-history-files",
  system: "condor",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_id, sources) => [withoutCopies(sources.flatMap(({ facts }) => facts))],
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (files) => files,
};

/** Whether no log knows one of the first ids that were given out between the highest of two files. */
async function skipsIds(dataset: Dataset, host: string, earlier: HistoryFile, later: HistoryFile): Promise<boolean> {
  const isOneCluster = earlier.cluster === later.cluster;
  const between = (isOneCluster ? later.proc - earlier.proc : later.cluster - earlier.cluster) - 1;
  const ids = Array.from({ length: Math.min(between, IDS_TRIED) }, (_, at) =>
    isOneCluster ? `${earlier.cluster}.${earlier.proc + at + 1}` : `${earlier.cluster + at + 1}.0`,
  );
  return (await Promise.all(ids.map((id) => dataset.items(CONDOR_JOBS, host, id)))).some((jobs) => jobs.length === 0);
}

/**
 * History files have no numbers. One is lost if the pause between two others is longer than any within them, and ids
 * skip across it. Neither is enough alone: a pool can be idle, and a job that is still in the queue is in no history.
 */
export async function missingHistory(dataset: Dataset, host: string, { from = 0, to = Infinity }: Window) {
  const months: HistoryFile[][] = [];
  for await (const { row } of allEntries((after) => dataset.rows(HISTORY_FILES, host, { after, limit: 1000 })))
    months.push(row);
  const gaps: { of: string; from: number; to: number }[] = [];
  for (const files of groupBy(months.flat(), ({ of }) => of)) {
    let [earlier] = files;
    for (const later of files) {
      const isLong = later.first - earlier.last > Math.max(earlier.pause, later.pause);
      if (isLong && later.first >= from && earlier.last < to && (await skipsIds(dataset, host, earlier, later)))
        gaps.push({ of: later.of, from: earlier.last, to: later.first });
      if (later.last > earlier.last) earlier = later;
    }
  }
  return gaps;
}
