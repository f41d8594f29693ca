import type { Dataset, Window } from "../../../core/dataset.ts";
import { compareText } from "../../../core/entity.ts";
import { addSums, type Sums } from "../../../core/totals.ts";
import { checkWindow } from "../../../questions/report.ts";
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

function usageSums(sums: Sums): UsageSums {
  const { jobs = 0, failedJobs = 0, reruns = 0, cpuSeconds = 0, measuredCoreSeconds } = sums;
  return {
    jobs,
    failedJobs,
    coreHours: (sums.coreSeconds ?? 0) / 3600,
    cpuHours: cpuSeconds / 3600,
    cpuEfficiency: measuredCoreSeconds ? cpuSeconds / measuredCoreSeconds : null,
    reruns,
    lostCoreHours: (sums.lostCoreSeconds ?? 0) / 3600,
  };
}

/** What PBS jobs used. A run is booked in the hour that it ended. */
export async function pbsUsage(
  dataset: Dataset,
  hosts: readonly string[],
  query: UsageFilters & Paging = {},
): Promise<Usage> {
  const { by = "user" } = query;
  const total: Sums = {};
  const groups = new Map<string, Sums>();
  for (const { row, sums } of (await dataset.sheet(PBS_USAGE, hosts, checkWindow(query))).read()) {
    if (USAGE_DIMENSIONS.some((dimension, index) => (query[dimension] ?? row[index]) !== row[index])) continue;
    const name = row[USAGE_DIMENSIONS.indexOf(by)] ?? "";
    const group = groups.get(name) ?? {};
    groups.set(name, group);
    addSums(group, sums);
    addSums(total, sums);
  }
  const rows = Array.from(groups, ([name, sums]) => ({ name: name || null, ...usageSums(sums) }));
  rows.sort((a, b) => b.coreHours - a.coreHours || compareText(a.name ?? "", b.name ?? ""));
  const { entries, next } = pageOfList(rows, query);
  return { by, total: usageSums(total), usage: entries, next };
}
