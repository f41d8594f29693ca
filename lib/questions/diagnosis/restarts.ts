import type { RESTARTS } from "../../core/evidence/aggregates.ts";
import { subjectOfWorkload } from "../../core/evidence/workload.ts";
import { type Finding, finding } from "../../core/finding.ts";
import type { JobType } from "../../core/job-type.ts";
import { sampleIdsOf } from "../../core/rows.ts";
import type { TotalsRow } from "../../core/totals.ts";
import { count, figure } from "../../util/wording.ts";

export function findRestartLoops({ system, rules }: JobType, rows: readonly TotalsRow<typeof RESTARTS>[]): Finding[] {
  return rows.map((row) => {
    const { host, user, name, sums } = row;
    const { jobs, unfinished, runs, lost, requeued, held } = sums;
    const evicted = runs - requeued - held;
    const cause = requeued >= Math.max(held, evicted) ? "requeued" : held >= evicted ? "held" : "evicted";
    const sampleJobs = sampleIdsOf([row]);
    return finding({
      kind: "restart-loop",
      subject: subjectOfWorkload(user, name, sampleJobs),
      host,
      system,
      identity: [host, user, name],
      secondsLost: lost,
      coreSecondsLost: sums.coreLost,
      summary:
        `${count(jobs, "job")} lost ${count(runs, "run")} (${figure(requeued)} requeued, ${figure(evicted)} evicted, ${figure(held)} held). ` +
        `Still in the queue: ${figure(unfinished)}.`,
      evidence: { user: user || null, name: name || null, jobs, unfinishedJobs: unfinished, lostRuns: runs, cause },
      sampleJobs,
      advice: rules.advice.restarts(cause),
    });
  });
}
