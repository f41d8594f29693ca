import { posix } from "node:path";
import { allEntries, type Dataset, type Window } from "../../../core/dataset.ts";
import { groupBy, sumOf } from "../../../core/rows.ts";
import type { Span } from "../../../core/window.ts";
import { DAY } from "../../../util/time.ts";
import { type AccountingDay, accountingDays, isoDate, type ServerDay } from "./days.ts";
import { serverOfId } from "./ids.ts";
import type { PbsJob } from "./job.ts";
import { pbsJobs } from "./job-type.ts";

/** Days on which a server wrote records that the input lacks. `[from, to)` is in epoch seconds. */
export interface Gap {
  server: string;
  firstDay: number;
  lastDay: number;
  from: number;
  to: number;
  /** The files on either side. */
  before: string;
  after: string;
  /** Only the end of its one day is missing. */
  isCut?: true;
}

type Day = AccountingDay & ServerDay;
type UnfinishedJob = Pick<PbsJob, "id" | "state" | "since" | "requestedWallSeconds">;

/** No server that is in use is quiet for longer. */
const MAX_QUIET_DAYS = 60;
/** How long a job with no walltime limit is taken to run. */
const UNLIMITED_WALL_SECONDS = 7 * DAY;
const PAGE = 1000;

export async function coveredDays(dataset: Dataset, host: string): Promise<AccountingDay[]> {
  const days: AccountingDay[][] = [];
  const page = (after: string | null) => dataset.rows(accountingDays, host, { after, limit: PAGE });
  for await (const { row } of allEntries(page)) days.push(row);
  return days.flat().sort((a, b) => a.day - b.day);
}

export async function coveredSpan(dataset: Dataset, host: string): Promise<Span | null> {
  const days = await coveredDays(dataset, host);
  const [first, last] = [days[0], days.at(-1)];
  return first && last ? { from: first.first, to: last.last } : null;
}

/** A moved job keeps its first server's name in its new server's logs, which are no logs of the first. */
function daysByServer(days: readonly AccountingDay[]): Day[][] {
  const parts = days.flatMap((day) => day.servers.map((server) => ({ ...day, ...server })));
  const isOwn = (part: Day) => part.servers.every(({ records }) => records <= part.records);
  return groupBy(parts, ({ name }) => name.toLowerCase()).flatMap((own) => {
    const folders = groupBy(own, ({ path }) => posix.dirname(path));
    const kept = folders.filter((inFolder) => 2 * sumOf(inFolder, (part) => Number(isOwn(part))) > inFolder.length);
    return kept.length > 0 ? [kept.flat().sort((a, b) => a.day - b.day)] : [];
  });
}

/** Whether a number was given out between the days before `next` and those from it on. */
function skipsNumbers(days: readonly Day[], next: number): boolean {
  // Numbers wrap round, so only those since the last submission count.
  const lastSubmission = days.findLastIndex(({ submitted }, at) => at < next && submitted.length > 0);
  const highest = Math.max(...days.slice(Math.max(0, lastSubmission), next).map((day) => day.highest));
  const later = days.slice(next).find((day) => day.highest > highest);
  return later !== undefined && !later.submitted.includes(highest + 1);
}

/** Whether a job's next record, which never came, was due in the gap. */
function wasDueIn({ from, server }: Gap, job: UnfinishedJob, logEnd: number): boolean {
  if (job.since >= from || serverOfId(job.id) !== server) return false;
  if (job.state === "Idle") return job.since >= from - DAY;
  const limit = job.since + (job.requestedWallSeconds ?? UNLIMITED_WALL_SECONDS);
  return limit >= from && (job.requestedWallSeconds === null || limit < logEnd);
}

async function jobsIn(dataset: Dataset, host: string, state: string): Promise<UnfinishedJob[]> {
  const jobs: UnfinishedJob[] = [];
  const page = (after: string | null) => dataset.rows(pbsJobs, host, { state, after, limit: PAGE, brief: true });
  for await (const { row } of allEntries(page)) jobs.push({ requestedWallSeconds: null, ...row });
  return jobs;
}

/** Whether each day has a file of its name after all, as those stored in format 1 do without being in `accountingDays`. */
async function hasFiles(dataset: Dataset, host: string, { firstDay, lastDay, after: path }: Gap): Promise<boolean> {
  for (let day = firstDay; day <= lastDay; day++) {
    const prefix = path.slice(0, path.lastIndexOf("/") + 1) + isoDate(day).replaceAll("-", "");
    const { entries } = await dataset.files(host, { prefix, limit: 1 });
    if (entries[0]?.status !== "read" || entries[0].size === 0) return false;
  }
  return true;
}

/** The rest of a day after its last record. */
function restOf({ name, day, last, utcOffset, path }: Day): Gap {
  const span = { firstDay: day, lastDay: day, from: last + 1, to: (day + 1) * DAY - utcOffset };
  return { server: name.toLowerCase(), ...span, before: path, after: path, isCut: true };
}

/**
 * PBS starts a day's file with its first record, so a quiet day has none. Days without records are missing only if
 * job numbers skip across them, or if a job that was due to go on in them is never heard of again. A day is cut short
 * only if both hold, as a refused submission uses up a number too.
 */
export async function missingDays(
  dataset: Dataset,
  host: string,
  covered: readonly AccountingDay[],
  window: Window = {},
): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const licenceDays = new Set(covered.filter(({ servers }) => servers.length === 0).map(({ day }) => day));
  const touches = ({ from, to }: Span) => to > (window.from ?? from) && from < (window.to ?? to);
  let running: UnfinishedJob[] | undefined;
  let idle: UnfinishedJob[] | undefined;
  for (const days of daysByServer(covered)) {
    const logEnd = days.at(-1)?.last ?? 0;
    for (const [next, after] of days.entries()) {
      const before = days[next - 1];
      if (!before) continue;
      const rest = restOf(before);
      if (after.day === before.day + 1 && touches(rest) && skipsNumbers(days, next)) {
        running ??= await jobsIn(dataset, host, "Running");
        const isLastOfDay = days.every((other) => other.day !== before.day || other.last <= before.last);
        const isLost = (job: UnfinishedJob) => job.requestedWallSeconds !== null && wasDueIn(rest, job, logEnd);
        if (isLastOfDay && running.some(isLost)) gaps.push(rest);
      }
      let [firstDay, lastDay] = [before.day + 1, after.day - 1];
      while (licenceDays.has(firstDay)) firstDay++;
      while (licenceDays.has(lastDay)) lastDay--;
      if (firstDay > lastDay) continue;
      const [from, to] = [firstDay * DAY - before.utcOffset, (lastDay + 1) * DAY - after.utcOffset];
      if (!touches({ from, to })) continue;
      const gap = {
        server: after.name.toLowerCase(),
        firstDay,
        lastDay,
        from,
        to,
        before: before.path,
        after: after.path,
      };
      if (lastDay - firstDay < MAX_QUIET_DAYS && !skipsNumbers(days, next)) {
        running ??= await jobsIn(dataset, host, "Running");
        idle ??= await jobsIn(dataset, host, "Idle");
        if (![...running, ...idle].some((job) => wasDueIn(gap, job, logEnd))) continue;
      }
      if (!(await hasFiles(dataset, host, gap))) gaps.push(gap);
    }
  }
  return gaps.sort((a, b) => a.from - b.from);
}
