import type { Caveat } from "../../core/caveat.ts";
import type { DigestScope, SystemDigest } from "../../core/digest.ts";
import { groupBy, sumOf } from "../../core/rows.ts";
import { inParallel } from "../../util/concurrency.ts";
import { count, utcTime } from "../../util/wording.ts";
import { rankExitCodes } from "./advice/exit-codes.ts";
import { advise, type NextStep } from "./advice/next-step.ts";
import { CAUSE_HEADINGS } from "./advice/script.ts";
import { isNearDeadline, isPastLifetime, resubmitBy } from "./model/condition.ts";
import { failureText, stateWords } from "./model/headline.ts";
import { isUnderWay } from "./model/report.ts";
import type { Progress, TaskRow } from "./model/task.ts";
import { type CatalogueEntry, catalogueOf } from "./questions/catalogue.ts";
import { summaryOf } from "./questions/summary.ts";

type Counted = Pick<Progress, "at" | "finished" | "failed">;

/** Only rises count, as a resubmission takes failed jobs back. */
function endedBetween(reports: readonly Counted[], from: number, to: number) {
  const rises = (field: "finished" | "failed") =>
    sumOf(
      reports.map((report, index) =>
        report.at > from && report.at <= to ? report[field] - (reports[index - 1]?.[field] ?? 0) : 0,
      ),
      (rise) => Math.max(0, rise),
    );
  return { finished: rises("finished"), failed: rises("failed") };
}

function troubleWords(task: TaskRow, { failed, jobsTotal }: CatalogueEntry, step: NextStep | null, now: number) {
  const [top] = rankExitCodes(Object.entries(task.errorCounts));
  const isPressing = step?.action === "resubmit" && isNearDeadline(task, now);
  const words = [
    failed > 0 ? `${failed} of ${jobsTotal} jobs failed` : stateWords(task),
    top ? `mostly ${top.code} (${top.meaning})` : failureText(task),
    step?.cause === "stalled" && `unchanged since ${utcTime(task.unchangedSince)}`,
    isPressing && `resubmit by ${utcTime(resubmitBy(task) ?? 0)}`,
  ];
  return words.filter(Boolean).join(", ");
}

function caveatsFor(kind: string, lacking: readonly CatalogueEntry[], describe: (tasks: string) => string): Caveat[] {
  return groupBy(lacking, ({ host }) => host).map((group) => {
    const [{ host, path }] = group;
    const tasks = `${count(group.length, "task")} (${path}${group.length > 1 ? " and others" : ""})`;
    return { kind, host, message: describe(tasks) };
  });
}

export async function digestOfTasks({
  dataset,
  hosts,
  now,
  from,
  to,
  owner,
}: DigestScope): Promise<SystemDigest | null> {
  const { entries, badSites, load } = await catalogueOf(dataset, hosts, now);
  const own = entries.filter((entry) => entry.state !== "dismissed" && entry.owner === (owner ?? entry.owner));
  if (own.length === 0) return null;
  const earlier = from - (to - from);
  const needsOwner = (entry: CatalogueEntry) => entry.reasons.length > 0 && !isPastLifetime(entry, now);
  const wanted = own.filter((entry) => needsOwner(entry) || entry.unchangedSince > earlier);
  const read = await inParallel(wanted, async (entry) => {
    const task = (await load(entry))?.item;
    return task ? { entry, row: task.row, reports: task.history.filter(({ jobsTotal }) => jobsTotal !== null) } : [];
  });
  const tasks = read.flat();

  const about = ({ host, taskName, owner }: CatalogueEntry) => ({ host, system: "crab", name: taskName, owner });
  const finished = tasks
    .filter(({ row }) => row.status === "CrabFinished" && row.statusSince > from && row.statusSince <= to)
    .map(({ entry, row }) => ({ ...about(entry), at: row.statusSince, summary: count(entry.finished, "job") }));
  const broken = tasks.flatMap(({ entry, row }) => {
    const step = needsOwner(entry) ? advise(row, now, badSites).nextStep : null;
    if (!step) return [];
    const { cause, advice, needsPerson } = step;
    // The digest's commands are pasted as they stand, and a new task needs its configuration changed first.
    const command = step.action === "new-task" ? null : step.command;
    const at = row.failed ? row.statusSince : row.unchangedSince;
    const summary = troubleWords(row, entry, step, now);
    return { ...about(entry), at, summary, cause: CAUSE_HEADINGS[cause], advice, command, needsPerson };
  });

  const ended = (start: number, end: number) => {
    const each = tasks.map(({ reports }) => endedBetween(reports, start, end));
    return { finished: sumOf(each, (jobs) => jobs.finished), failed: sumOf(each, (jobs) => jobs.failed) };
  };
  const unseenAt = (time: number) =>
    tasks
      .filter(({ row, reports: [first] }) => (row.submitted ?? 0) < time && first && first.at > time && first.finished)
      .map(({ entry }) => entry);
  const { jobsTotal, jobsFinished } = summaryOf(own, now);
  return {
    progress: {
      ...{ system: "crab", noun: "task", total: own.length, jobsTotal, jobsFinished },
      finished: own.filter(({ status }) => status === "CrabFinished").length,
      period: ended(from, to),
      before: unseenAt(earlier).length > 0 ? null : ended(earlier, from),
    },
    finished,
    broken,
    caveats: [
      ...caveatsFor(
        "never-queried",
        own.filter(({ state }) => state === "not queried"),
        (some) => `No report has been read of ${some}, so the sums lack those jobs. Run crab status.`,
      ),
      ...caveatsFor(
        "no-earlier-report",
        unseenAt(from),
        (some) => `The reports of ${some} begin after ${utcTime(from)}, so what ended earlier counts as new.`,
      ),
      ...caveatsFor(
        "old-logs",
        own.filter((entry) => isUnderWay(entry.status) && entry.reportedAt < from && !isPastLifetime(entry, now)),
        (some) => `The last reports of ${some} are from before ${utcTime(from)}. Run crab status, or check the sync.`,
      ),
    ],
  };
}
