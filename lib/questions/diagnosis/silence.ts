import type { Dataset } from "../../core/dataset.ts";
import { withoutNumbers } from "../../core/evidence/workload.ts";
import { type Finding, finding } from "../../core/finding.ts";
import type { JobType, ListedJob } from "../../core/job-type.ts";
import { firstRows } from "../../core/paging.ts";
import { firstOfEachLog, livePath, withoutLastingPart } from "../../core/rotation.ts";
import { entryOf, groupBy, sumOf } from "../../core/rows.ts";
import { SAMPLES_KEPT } from "../../core/totals.ts";
import { unpackedName } from "../../parse/decode.ts";
import { DAY } from "../../util/time.ts";
import { count, utcTime } from "../../util/wording.ts";

const SILENT_SECONDS = DAY;
/** A copy has a new modified time, so after this long with no event in any log, that time is not believed. */
const ABANDONED_SECONDS = 14 * DAY;
const MAX_LOGS = 100;

/** When a log last changed, or the file that carries it on: the live or newest one of a rotation, or PBS's latest day. */
async function lastChange(dataset: Dataset, host: string, path: string): Promise<number> {
  const live = livePath(unpackedName(path));
  const dated = /(?<=^|\/)20\d{6}$/.test(live) ? live.slice(0, -6) : `${live}.20`;
  const pages = await Promise.all([
    ...[...new Set([path, live])].map((prefix) => dataset.files(host, { prefix, limit: 1 })),
    dataset.files(host, { prefix: dated, descending: true, limit: 1 }),
  ]);
  const files = pages.flatMap(({ entries }) => entries);
  const own = files.filter((file) => file.path.startsWith(dated) || [path, live].includes(file.path));
  return Math.max(...own.map(({ modified }) => modified));
}

interface Scope {
  host: string;
  type: JobType;
  now: number;
  /** Of the window. */
  from: number;
  /** No run of this host has ended since. */
  quietFrom: number;
}

/** Running jobs, lowest ids first, whose logs have all stopped changing. */
export async function findSilentLogs(
  dataset: Dataset,
  { host, type, now, from, quietFrom }: Scope,
): Promise<Finding[]> {
  const listed = await firstRows<ListedJob>(dataset, type, host, "Running");
  const lastEvent = listed.rows.reduce((latest, { since }) => Math.max(latest, since), quietFrom);
  const isAbandoned = now - lastEvent >= ABANDONED_SECONDS;
  const changes = new Map<string, Promise<number>>();
  let { complete } = listed;
  const silent: (ListedJob & { changed: number })[] = [];
  for (const job of listed.rows.filter(({ since }) => now - since >= SILENT_SECONDS)) {
    const paths = firstOfEachLog(job.files);
    if (isAbandoned) {
      silent.push({ ...job, changed: lastEvent });
    } else if (changes.size >= MAX_LOGS && paths.some((path) => !changes.has(path))) {
      complete = false;
    } else {
      const times = paths.map((path) => entryOf(changes, path, () => lastChange(dataset, host, path)));
      const changed = Math.max(job.since, ...(await Promise.all(times)));
      if (now - changed >= SILENT_SECONDS) silent.push({ ...job, changed });
    }
  }
  const secondsRun = ({ since, changed }: (typeof silent)[number]) => Math.max(0, changed - Math.max(since, from));
  // A log for each job, or for each day, makes one finding between them.
  const nameOf = ({ files: [path = ""] }: ListedJob) =>
    withoutLastingPart(unpackedName(path.slice(path.lastIndexOf("/") + 1)));
  return groupBy(silent, (job) => withoutNumbers(nameOf(job))).map((jobs) => {
    const name = nameOf(jobs[0]);
    const logs = new Set(jobs.map(({ files }) => files[0])).size;
    const silentSince = Math.floor(jobs.reduce((latest, { changed }) => Math.max(latest, changed), 0));
    return finding({
      kind: "silent-log",
      subject: jobs.every((job) => nameOf(job) === name) ? name : withoutNumbers(name),
      host,
      system: type.system,
      identity: [host, withoutNumbers(name)],
      secondsLost: sumOf(jobs, secondsRun),
      coreSecondsLost: sumOf(jobs, (job) => secondsRun(job) * (job.cpusRequested || 1)),
      summary:
        `${complete ? "" : "At least "}${count(jobs.length, "job")} still Running in ${count(logs, "log")}, ` +
        `with nothing logged after ${utcTime(silentSince)}.`,
      evidence: { jobs: jobs.length, logs, silentSince, complete },
      sampleJobs: jobs.slice(0, SAMPLES_KEPT).map(({ id }) => id),
      advice: `Ask ${type.rules.advice.queueCommand} whether they still run. If it knows more than the log, the log has moved or is no longer copied.`,
    });
  });
}
