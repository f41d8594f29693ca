import type { LostTime, Usage, UsageRow } from "../../lib/questions/usage/answer.ts";
import { usageQuestion } from "../../lib/questions/usage/usage.ts";
import { csvText } from "../../lib/util/csv.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { percentCell, timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

const FIELDS = [
  "name",
  "jobs",
  "failedJobs",
  "coreHours",
  "cpuHours",
  "cpuEfficiency",
  "reruns",
  "lostCoreHours",
  "gpuHours",
];

function hours<Field extends string>(title: string, field: Field): Column<Record<Field, number>> {
  return { title, cell: (row) => row[field].toFixed(2), right: true };
}

const COLUMNS: readonly Column<UsageRow>[] = [
  { title: "JOBS", cell: (row) => row.jobs },
  { title: "FAILED", cell: (row) => row.failedJobs },
  hours("CORE HOURS", "coreHours"),
  hours("CPU HOURS", "cpuHours"),
  { title: "EFFICIENCY", cell: (row) => percentCell(row.cpuEfficiency), right: true },
  { title: "RERUNS", cell: (row) => row.reruns },
  hours("LOST CORE HOURS", "lostCoreHours"),
  hours("GPU HOURS", "gpuHours"),
];

const CAUSE_COLUMNS: readonly Column<LostTime>[] = [
  { title: "OUTCOME", cell: (row) => row.outcome },
  { title: "RUNS", cell: (row) => row.runs },
  hours("CORE HOURS", "coreHours"),
  hours("GPU HOURS", "gpuHours"),
  { title: "CAUSE", cell: (row) => row.cause },
];

function usageView(zone: Zone): View<Omit<Usage, "next">> {
  return {
    *table({ by, total, usage, utilisation, lostByCause, causeCount }) {
      const keys = by.split(",") as (keyof UsageRow["keys"])[];
      const keyColumns = keys.map(
        (key): Column<UsageRow> => ({ title: key.toUpperCase(), cell: (row) => row.keys[key] }),
      );
      const totalKeys = Object.fromEntries(keys.map((key, at) => [key, at === 0 ? "TOTAL" : ""]));
      yield* tableText([...keyColumns, ...COLUMNS], [{ name: null, keys: totalKeys, ...total }, ...usage]);
      if (utilisation) {
        const { cores, gpus, source, coreShare, gpuShare, from, to } = utilisation;
        const ofGpus = gpus ? ` and ${percentCell(gpuShare)} of ${gpus} GPUs` : "";
        yield `\nUtilisation: ${percentCell(coreShare)} of ${cores} cores${ofGpus} (as ${source}), from ${timeCell(from, zone)} to ${timeCell(to, zone)}\n`;
      }
      if (lostByCause.length === 0) return;
      const cut =
        causeCount > lostByCause.length ? ` (${lostByCause.length} of ${causeCount}; --causes asks for more)` : "";
      yield `\nRuns that did not succeed, by cause${cut}:\n`;
      yield* tableText(CAUSE_COLUMNS, lostByCause);
    },
    csv({ by, usage }) {
      const keys = by.includes(",") ? by.split(",") : [];
      return csvText<Record<string, string | number | null>>(
        [...FIELDS, ...keys],
        usage.map(({ keys, ...row }) => ({ ...row, ...keys })),
      );
    },
  };
}

export const define = queryCommand<{ by?: string; month?: string }>({
  description:
    "Show jobs, core-hours, GPU-hours, CPU efficiency and lost time. " +
    "A run counts when it ends. A window starts and ends on a quarter of an hour.",
  asks: [usageQuestion],
  limit: "rows",
  examples: [
    ["usage accounting/ --month 2025-03 --prorate --by account,user --format csv", "one month's charges"],
    ["usage $(condor_config_val SPOOL) --by month,group", "an HTCondor pool, from its history"],
    ["usage --group physics --from 7d", "a group's users in the last week, from the service"],
  ],

  run(query) {
    const { by, month } = query.options;
    const timezone = month || by?.includes("month") ? query.zone.name : undefined;
    return query.print(usageQuestion, usageView(query.zone), { timezone });
  },
});
