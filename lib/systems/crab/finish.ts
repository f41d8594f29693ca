import type { Scope } from "../../core/dataset.ts";
import { membersFromCounts } from "../../core/finish/from-counts.ts";
import { type Finish, finishOf, noDate, unlessOverdue, type Work } from "../../core/finish/outlook.ts";
import { inParallel } from "../../util/concurrency.ts";
import { count, utcTime } from "../../util/wording.ts";
import { isPastLifetime, isStalled } from "./model/condition.ts";
import { stateWords } from "./model/headline.ts";
import type { Progress, Task } from "./model/task.ts";
import { LIFETIME_SECONDS } from "./model/task-name.ts";
import { catalogueOf, namesOf } from "./questions/catalogue.ts";

/** CRAB retries by itself, so a job that it counts as failed stays so until its owner resubmits it. */
function finishByReports({ row }: Task, reports: readonly Progress[], last: Progress): Finish {
  const { at, jobsTotal, finished, failed } = last;
  const counts = reports.map((report) => ({
    at: report.at,
    started: report.finished + report.running,
    ended: report.finished,
  }));
  const submitted = Math.min(row.submitted ?? at, reports[0]?.at ?? at);
  const members = membersFromCounts(submitted, (jobsTotal ?? 0) - failed, counts);
  const lastChange = reports.find((report) => report.finished === finished && report.failed === failed)?.at ?? at;
  const finish = finishOf({ at, submitted, members, walltime: 0 }, lastChange);
  if (failed > 0) return { ...finish, outlook: "failed", reason: `${count(failed, "job")} must be resubmitted` };
  const lifetimeEnd = Math.floor(submitted + LIFETIME_SECONDS);
  if (finish.outlook === "under-way" && finish.endsAt && finish.endsAt.p90 > lifetimeEnd) {
    const { p50 } = finish.endsAt;
    const inTime = `before CRAB ends it at ${utcTime(lifetimeEnd)}`;
    if (p50 > lifetimeEnd) return noDate("unknown", `At this pace it will not finish ${inTime}`);
    return { ...finish, endsAt: { p50, p90: lifetimeEnd }, reason: `It may not finish ${inTime}` };
  }
  return finish.outlook === "finished" ? noDate("unknown", "Its jobs are over, but the task is not") : finish;
}

/** As the reports up to `at` show it. The date counts from the last of them, so it does not move with the clock. */
export function taskFinish(task: Task, at: number): Finish {
  const { row } = task;
  const reports = task.history.filter((report) => report.at <= at);
  const last = reports.at(-1);
  const isLatest = at >= row.reportedAt;
  const status = isLatest ? (row.lastKnown ?? row).status : last?.status;
  if (status === "CrabFinished") return noDate("finished", null);
  if (status === "WaitingForRecovery")
    return noDate("failed", `Its state is "${isLatest ? stateWords(row) : "failed"}"`);
  if (isLatest && isStalled(row)) return noDate("stalled", `Nothing has changed since ${utcTime(row.unchangedSince)}`);
  if (status !== "InProgress" || !last?.jobsTotal) return noDate("unknown", "No report shows its jobs under way");
  return unlessOverdue(finishByReports(task, reports, last), at);
}

/** The tasks that are named, or without `isNamed` all that can still finish. */
export async function tasksAsWork({ dataset, hosts, now }: Scope, isNamed?: (name: string) => boolean) {
  const { entries, load } = await catalogueOf(dataset, hosts, now);
  const wanted = entries.filter((entry) => {
    if ((entry.submitted ?? now) > now) return false;
    if (isNamed) return namesOf(entry).some((name) => isNamed(name));
    const isFinished = entry.status === "CrabFinished" && entry.reportedAt <= now;
    return !isFinished && entry.state !== "dismissed" && !isPastLifetime(entry, now);
  });
  const works = await inParallel(wanted, async (entry): Promise<Work[]> => {
    const task = (await load(entry))?.item;
    if (!task) return [];
    const { jobsTotal, finished = 0, failed = 0 } = task.history.findLast((report) => report.at <= now) ?? {};
    const jobs = { total: jobsTotal ?? 0, ended: finished + failed, failed };
    return [{ host: entry.host, name: entry.taskName, user: entry.owner, jobs, ...taskFinish(task, now) }];
  });
  return works.flat();
}
