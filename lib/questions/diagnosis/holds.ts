import { HOLDS } from "../../core/evidence/aggregates.ts";
import { type Finding, finding, hoursOf } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { groupBy, newestOf, sumOf } from "../../core/rows.ts";
import { type TotalsRow, totalOf } from "../../core/totals.ts";
import { count, duration } from "../../util/wording.ts";

const numberOrNull = (text = "") => (text === "" ? null : Number(text));

/** Jobs that are held now, however long ago that began. Only their time within `[from, to)` counts as lost. */
export function findHolds(
  { system, rules }: JobType,
  rows: readonly TotalsRow<typeof HOLDS>[],
  from: number,
  to: number,
  now: number,
): Finding[] {
  return groupBy(rows, ({ host, code, subcode, reason }) => [host, code, subcode, reason]).map((group) => {
    const { host, ...first } = group[0];
    const [code, subcode, reason] = [numberOrNull(first.code), numberOrNull(first.subcode), first.reason || null];
    const { jobs, since, lost } = totalOf(HOLDS, group);
    const oldest = newestOf(group);
    const oldestSince = Math.abs(oldest[0]?.[0] ?? 0);
    const ageOf = (time: number) => Math.max(0, now - time);
    const heldSeconds = sumOf(group, ({ sums: { jobs, since } }) =>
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
      advice: rules.advice.held({ holdCode: code, holdReason: reason }),
    });
  });
}
