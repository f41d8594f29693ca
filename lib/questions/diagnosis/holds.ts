import { holdAdvice } from "../../core/evidence/hold-reasons.ts";
import { type Finding, finding, hoursOf } from "../../core/finding.ts";
import type { JobSystem } from "../../core/job.ts";
import { groupBy, type HostRow, newestOf, sumOf, totalOf } from "../../core/rows.ts";
import { count, duration } from "../../util/wording.ts";

const numberOrNull = (text = "") => (text === "" ? null : Number(text));

/** Jobs that are held now, however long ago that began. Only their time within `[from, to)` counts as lost. */
export function findHolds(
  system: JobSystem,
  rows: readonly HostRow[],
  from: number,
  to: number,
  now: number,
): Finding[] {
  return groupBy(rows, ({ host, columns }) => [host, ...columns.slice(0, 3)]).map((group) => {
    const { host, columns } = group[0];
    const [code, subcode, reason] = [numberOrNull(columns[0]), numberOrNull(columns[1]), columns[2] || null];
    const { jobs = 0, since = 0, lost = 0 } = totalOf(group);
    const oldest = newestOf(group);
    const oldestSince = Math.abs(oldest[0]?.[0] ?? 0);
    const ageOf = (time: number) => Math.max(0, now - time);
    const heldSeconds = sumOf(group, ({ sums: { jobs = 0, since = 0 } }) =>
      Math.max(0, jobs * Math.min(to, now) - Math.max(since, jobs * from)),
    );
    const codes = code === null ? "" : ` with code ${code}${subcode ? `, subcode ${subcode}` : ""}`;
    const age = ageOf(oldestSince) < 3600 ? "for less than two hours" : `for ${duration(ageOf(oldestSince))}`;
    return finding({
      kind: "held",
      subject: reason ?? "no reason given",
      host,
      system,
      identity: [host, code, subcode, reason],
      secondsLost: lost + heldSeconds,
      summary: `${count(jobs, "job")} held${codes}${jobs > 1 ? ", the oldest" : ""} ${age}.`,
      evidence: {
        jobs,
        holdCode: code,
        holdSubcode: subcode,
        reason,
        oldestSince,
        oldestAgeHours: hoursOf(ageOf(oldestSince)),
        meanAgeHours: hoursOf(ageOf(since / jobs)),
      },
      sampleJobs: oldest.map(([, id]) => id),
      advice: holdAdvice(system, code, reason),
    });
  });
}
