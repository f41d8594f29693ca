import type { QueueCounts, QueuedJob } from "../../lib/core/queue-state.ts";
import { type NamedCounts, type QueueAt, REPLAY_DIMENSIONS, type ReplayDimension } from "../../lib/questions/replay.ts";
import { csvText } from "../../lib/util/csv.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";

type CountRow = NamedCounts & { at: number; by: ReplayDimension | "total" };

const COUNT_FIELDS = ["at", "by", "name", "queued", "running", "queuedCores", "runningCores"] as const;
const JOB_FIELDS = ["id", "state", "user", "group", "queue", "cores"] as const;

const COUNT_COLUMNS: readonly Column<QueueCounts>[] = [
  { title: "QUEUED", cell: (row) => row.queued },
  { title: "RUNNING", cell: (row) => row.running },
  { title: "QUEUED CORES", cell: (row) => row.queuedCores },
  { title: "RUNNING CORES", cell: (row) => row.runningCores },
];

function nameColumn(dimension: ReplayDimension): Column<NamedCounts> {
  return { title: dimension.toUpperCase(), cell: (row) => row.name };
}

function countRows(queue: QueueAt): CountRow[] {
  const parts = REPLAY_DIMENSIONS.flatMap((by) => (queue[`${by}s`] ?? []).map((row) => ({ at: queue.at, by, ...row })));
  return [{ ...queue, by: "total", name: null }, ...parts];
}

export function queueView(zone: Zone): View<QueueAt> {
  return {
    *table(queue) {
      yield `At ${timeCell(queue.at, zone)}: ${queue.queued} queued, ${queue.running} running\n`;
      for (const dimension of REPLAY_DIMENSIONS) {
        const rows = queue[`${dimension}s`];
        if (rows?.length) yield* ["\n", ...tableText([nameColumn(dimension), ...COUNT_COLUMNS], rows)];
      }
      const columns = JOB_FIELDS.map((field) => ({ title: field.toUpperCase(), cell: (job: QueuedJob) => job[field] }));
      if (queue.jobs?.length) yield* ["\n", ...tableText(columns, queue.jobs)];
    },
    csv: (queue) => (queue.jobs ? csvText(JOB_FIELDS, queue.jobs) : csvText(COUNT_FIELDS, countRows(queue))),
  };
}

export function seriesView(zone: Zone, by: ReplayDimension | undefined): View<{ step: number; series: QueueAt[] }> {
  const time: Column<CountRow> = { title: "TIME", cell: (row) => timeCell(row.at, zone) };
  const name: Column<CountRow>[] = by
    ? [{ title: by.toUpperCase(), cell: (row) => (row.by === "total" ? "TOTAL" : row.name) }]
    : [];
  return {
    table: ({ series }) => tableText([time, ...name, ...COUNT_COLUMNS], series.flatMap(countRows)),
    csv: ({ series }) => csvText(COUNT_FIELDS, series.flatMap(countRows)),
  };
}
