import { ENDED_HOLDS, HOLDS } from "../../core/evidence/aggregates.ts";
import { NO_REASON } from "../../core/evidence/hold-reasons.ts";
import { type Finding, finding, hoursOf } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { groupBy, newestOf, sampleIdsOf, sumOf } from "../../core/rows.ts";
import { type TotalsRow, totalOf } from "../../core/totals.ts";
import { count, duration, figure } from "../../util/wording.ts";

interface HoldRows {
  /** However long ago they began. */
  current: readonly TotalsRow<typeof HOLDS>[];
  /** Within the window. */
  ended: readonly TotalsRow<typeof ENDED_HOLDS>[];
}

const numberOrNull = (text: string) => (text === "" ? null : Number(text));

/** One finding for each host and cause. Of a hold that goes on, only the time within `[from, to)` counts as lost. */
export function findHolds(
  { system, rules }: JobType,
  rows: HoldRows,
  from: number,
  to: number,
  now: number,
): Finding[] {
  const ageOf = (time: number) => Math.max(0, now - time);
  const timeHeld = (jobs: number, since: number) =>
    Math.max(0, jobs * Math.min(to, now) - Math.max(since, jobs * from));
  const causes = groupBy([...rows.current, ...rows.ended], (row) => [row.host, row.code, row.subcode, row.reason]);
  return causes.map((group) => {
    const { host, ...cause } = group[0];
    const hold = {
      holdCode: numberOrNull(cause.code),
      holdSubcode: numberOrNull(cause.subcode),
      holdReason: cause.reason || null,
    };
    const current = group.filter((row) => "heldDay" in row);
    const ended = group.filter((row): row is HoldRows["ended"][number] => !("heldDay" in row));
    const [{ jobs, since, ...held }, { released, removed, ...over }] = [
      totalOf(HOLDS, current),
      totalOf(ENDED_HOLDS, ended),
    ];
    const holds = jobs + released + removed;
    const oldest = newestOf(current)[0];
    const oldestSince = oldest ? Math.abs(oldest[0]) : null;
    const oldestAge = ageOf(oldestSince ?? now);
    const codes =
      hold.holdCode === null
        ? ""
        : ` with code ${hold.holdCode}${hold.holdSubcode ? `, subcode ${hold.holdSubcode}` : ""}`;
    const age = `${jobs > 1 ? ", the oldest" : ""} for ${oldestAge < 3600 ? "less than two hours" : duration(oldestAge)}`;
    return finding({
      kind: "held",
      subject: hold.holdReason ?? NO_REASON,
      host,
      system,
      identity: [host, hold.holdCode, hold.holdSubcode, hold.holdReason],
      secondsLost: held.lost + over.lost + sumOf(current, ({ sums }) => timeHeld(sums.jobs, sums.since)),
      coreSecondsLost:
        held.coreLost + over.coreLost + sumOf(current, ({ sums }) => timeHeld(sums.cores, sums.coreSince)),
      summary:
        holds === jobs
          ? `${count(jobs, "job")} held${codes}${age}.`
          : `${count(holds, "hold")}${codes}: ${figure(released)} released, ${figure(removed)} removed, ` +
            (jobs > 0 ? `${figure(jobs)} still held${age}.` : "none still held."),
      evidence: {
        jobs,
        holdCode: hold.holdCode,
        holdSubcode: hold.holdSubcode,
        reason: hold.holdReason,
        oldestSince,
        oldestAgeHours: oldest ? hoursOf(oldestAge) : null,
        meanAgeHours: oldest ? hoursOf(ageOf(since / jobs)) : null,
        holds,
        released,
        removed,
      },
      sampleJobs: sampleIdsOf(oldest ? current : ended),
      advice: oldest
        ? rules.advice.held(hold)
        : "None needs releasing now. Mend what the reason names before submitting more such jobs.",
    });
  });
}
