import type { Member } from "./estimate.ts";

/** How many jobs had started, and how many had ended, at one time. */
export interface Counts {
  at: number;
  started: number;
  ended: number;
}

/** More jobs than this are stood for by this many. */
const MOST_MEMBERS = 500;

/** When a count last rose through `level`, if it rose evenly between reports. Null if it is lower now. */
function reached(reports: readonly Counts[], count: "started" | "ended", level: number): number | null {
  const place = reports.findLastIndex((report) => report[count] < level);
  const [before, after] = [reports[place], reports[place + 1]];
  if (!before || !after) return null;
  return before.at + ((after.at - before.at) * (level - before[count])) / (after[count] - before[count]);
}

/** Members for work of which only counts are known, oldest first. Jobs are taken to end in the order of their starts. */
export function membersFromCounts(submitted: number, total: number, counts: readonly Counts[]): Member[] {
  const reports = [{ at: submitted, started: 0, ended: 0 }, ...counts];
  const size = Math.min(total, MOST_MEMBERS);
  return Array.from({ length: size }, (_, place) => {
    const level = Math.ceil(((place + 1) * total) / size);
    return { started: reached(reports, "started", level), ended: reached(reports, "ended", level) };
  });
}
