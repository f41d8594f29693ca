import type { Dataset, Window } from "../../../core/dataset.ts";
import { type SumsOf, totalOf } from "../../../core/totals.ts";
import { checkWindow } from "../../../core/window.ts";
import { PBS_USAGE, USAGE_DIMENSIONS } from "../model/aggregates.ts";
import { type Paging, pageOfList } from "./paging.ts";

export { USAGE_DIMENSIONS };

type UsageDimension = (typeof USAGE_DIMENSIONS)[number];

interface UsageSums {
  /** Jobs whose last run ended in the window. */
  jobs: number;
  failedJobs: number;
  /** Of all runs, the lost ones too. */
  coreHours: number;
  cpuHours: number;
  /** CPU time over core time, of the runs that report CPU time: 1 keeps every core busy. */
  cpuEfficiency: number | null;
  reruns: number;
  lostCoreHours: number;
}

export interface UsageRow extends UsageSums {
  /** Null for jobs whose records name none. */
  name: string | null;
}

export interface Usage {
  by: UsageDimension;
  /** Over all pages. */
  total: UsageSums;
  /** Most core-hours first. */
  usage: UsageRow[];
  next: string | null;
}

export interface UsageFilters extends Window, Partial<Record<UsageDimension, string>> {
  /** The default is `user`. */
  by?: UsageDimension;
}

function usageSums(sums: SumsOf<typeof PBS_USAGE>): UsageSums {
  const { jobs, failedJobs, reruns, cpuSeconds, measuredCoreSeconds } = sums;
  return {
    jobs,
    failedJobs,
    coreHours: sums.coreSeconds / 3600,
    cpuHours: cpuSeconds / 3600,
    cpuEfficiency: measuredCoreSeconds ? cpuSeconds / measuredCoreSeconds : null,
    reruns,
    lostCoreHours: sums.lostCoreSeconds / 3600,
  };
}

/** What PBS jobs used. A run is booked in the hour that it ended. */
export async function pbsUsage(
  dataset: Dataset,
  hosts: readonly string[],
  query: UsageFilters & Paging = {},
): Promise<Usage> {
  const { by = "user" } = query;
  const groups = await dataset.totals(PBS_USAGE, { hosts, window: checkWindow(query), where: query, by: [by] });
  const rows = groups.map((row) => ({ name: row[by] || null, ...usageSums(row.sums) }));
  rows.sort((a, b) => b.coreHours - a.coreHours);
  const { entries, next } = pageOfList(rows, query);
  return { by, total: usageSums(totalOf(PBS_USAGE, groups)), usage: entries, next };
}
