import { compareText, naturalKey } from "../../core/entity.ts";
import { isFinal, type Job, outcomeOf, withOutcome } from "../../core/job.ts";
import type { OfflineReading } from "../../offline/read.ts";
import { everyJob } from "../../questions/diff.ts";
import { QUESTIONS } from "../../questions/index.ts";
import { Client } from "../client.ts";
import { filesClient } from "../files.ts";
import { recordActivity } from "./from-service.ts";
import { latestSeries } from "./latest-series.ts";
import { Recorder } from "./recorder.ts";
import { overlaps, type Selection } from "./selection.ts";
import { answerKey, lostRuns, type Snapshot, USAGE_GROUPINGS } from "./snapshot-format.ts";
import { timedChanges } from "./timed-changes.ts";

/** These keep a file small enough to send by e-mail. */
const MOST = { jobs: 25_000, sites: 100, machines: 300, tasks: 1000, workflows: 100, attempts: 500 };

const SERVICE_WIDTH = 4;

/** `total` counts those that `all` has already lost. */
function first<T>(recorder: Recorder, what: Exclude<keyof typeof MOST, "jobs">, all: T[], total = all.length): T[] {
  if (all.length > MOST[what]) recorder.omissions.add(`${MOST[what]} of ${total} ${what} have a page of their own.`);
  return all.slice(0, MOST[what]);
}

type Machine = { machine: string; site: string };

/** Asked together, so that they share passes over the jobs. Returns the ids of the jobs that they name. */
async function recordSites(recorder: Recorder, blamed: Machine[], timezone?: string): Promise<string[]> {
  const [report] = await Promise.all([
    recorder.ask(QUESTIONS.report, {}),
    recorder.ask(QUESTIONS.distributions, { by: "queue" }),
    ...USAGE_GROUPINGS.map((by) => recorder.ask(QUESTIONS.usage, { by, system: "all", causes: 1000, timezone })),
  ]);
  const worstFirst = Object.entries(report.sites).sort(([, a], [, b]) => lostRuns(b) - lostRuns(a));
  const sites = first(
    recorder,
    "sites",
    worstFirst.map(([name]) => name),
  );
  const machines = first(
    recorder,
    "machines",
    [...new Map([...blamed, ...report.machines].map((each) => [`${each.site}/${each.machine}`, each])).values()],
    report.machineCount,
  );
  const [details] = await Promise.all([
    Promise.all(machines.map(({ machine, site }) => recorder.ask(QUESTIONS.machine, { machine, site, timezone }))),
    ...[undefined, ...sites].flatMap((site) => [
      recorder.ask(QUESTIONS.report, { site }),
      latestSeries((window) => recorder.ask(QUESTIONS.reportSeries, { site, ...window }), recorder.now, timezone),
      recorder.ask(QUESTIONS.distributions, { site }),
    ]),
  ]);
  return details.flatMap(({ sampleJobs }) => sampleJobs.map(({ id }) => id));
}

async function recordTasks(recorder: Recorder): Promise<void> {
  const list = await recorder.ask(QUESTIONS.tasks, {});
  for (const user of new Set([undefined, ...list.tasks.map(({ owner }) => owner ?? undefined)])) {
    await recorder.ask(QUESTIONS.forecast, { production: true, user });
    if (user) await recorder.ask(QUESTIONS.report, { user });
  }
  for (const { taskName: name } of first(recorder, "tasks", list.tasks)) {
    await recorder.ask(QUESTIONS.task, { name });
    await recorder.ask(QUESTIONS.taskJobs, { name });
  }
}

async function recordWorkflows(recorder: Recorder): Promise<void> {
  const { workflows } = await recorder.ask(QUESTIONS.workflows, {});
  const attempts: { id: string; name: string; attempt: number; failed: boolean }[] = [];
  for (const { id } of first(recorder, "workflows", workflows)) {
    await recorder.ask(QUESTIONS.workflow, { id, limit: 1 });
    for (const { name, attemptCount, trouble } of (await recorder.ask(QUESTIONS.workflowNodes, { id })).nodes) {
      for (let attempt = attemptCount; attempt >= Math.min(1, attemptCount); attempt--) {
        attempts.push({ id, name, attempt: attempt === attemptCount ? 0 : attempt, failed: trouble !== null });
      }
    }
  }
  attempts.sort((a, b) => Number(b.failed) - Number(a.failed));
  for (const { id, name, attempt } of first(recorder, "attempts", attempts)) {
    await recorder.ask(QUESTIONS.workflowNode, { id, name, attempt: attempt || undefined });
  }
}

/** Past the limit: first the jobs that a page names, then the unfinished and the failed, then the newest. */
function keptJobs(recorder: Recorder, reading: OfflineReading, named: ReadonlySet<string>) {
  const rank = (job: Job) =>
    named.has(job.id) ? 3 : job.state !== "Completed" ? 2 : outcomeOf(job) === "succeeded" ? 0 : 1;
  const best = (jobs: Job[]) => jobs.sort((a, b) => rank(b) - rank(a) || b.since - a.since).slice(0, MOST.jobs);
  let kept: Job[] = [];
  let count = 0;
  for (const job of everyJob(reading)) {
    if (
      !named.has(job.id) &&
      !overlaps(recorder.selection, job.submitted ?? 0, isFinal(job.state) ? job.since + 1 : Infinity)
    )
      continue;
    count++;
    if (kept.push(job) === 2 * MOST.jobs) kept = best(kept);
  }
  if (count > MOST.jobs) {
    recorder.omissions.add(
      `${MOST.jobs} of ${count} jobs are listed, unfinished and failed ones first. Sums cover them all.`,
    );
  }
  const keyed = best(kept).map((job) => ({ job, key: `${job.system} ${naturalKey(job.id)}` }));
  keyed.sort((a, b) => compareText(a.key, b.key) || a.job.since - b.job.since);
  return { jobs: keyed.map(({ job }) => withOutcome(job)), jobCount: count };
}

/** Files have no alerts, and their ticks are made from their own times. */
function recordFiles(reading: OfflineReading, recorder: Recorder, named: ReadonlySet<string>) {
  const { answers, selection } = recorder;
  const ticks = timedChanges(() => everyJob(reading)).filter(({ summary: { at } }) => overlaps(selection, at - 1, at));
  answers.set(answerKey("/v1/changes"), { ticks: ticks.map(({ summary }) => summary), next: null });
  for (const { detail } of ticks) answers.set(answerKey(QUESTIONS.tick.path, { tick: detail.tick }), detail);
  answers.set(answerKey("/v1/alerts"), { alerts: [], next: null });
  return keptJobs(recorder, reading, named);
}

/** The answer to each question that the dashboard asks, of files that were just read or of a service. */
export async function snapshotOf(
  source: OfflineReading | Client,
  now: number,
  selection: Selection = {},
): Promise<Snapshot> {
  const isService = source instanceof Client;
  const recorder = isService
    ? new Recorder(source, now, selection, SERVICE_WIDTH)
    : new Recorder(filesClient(source, { now }), now, selection);
  const { findings } = await recorder.ask(QUESTIONS.diagnosis, {});
  const blamed = findings
    .filter(({ kind }) => kind === "black-hole")
    .map(({ subject, site }) => ({ machine: subject, site: String(site) }));
  const logsZone = isService ? undefined : source.files[0]?.timezone;
  const timezone = logsZone === "UTC" ? undefined : logsZone;
  const samples = await recordSites(recorder, blamed, timezone);
  await recordTasks(recorder);
  await recordWorkflows(recorder);
  for (const state of [undefined, "up", "down"] as const) await recorder.ask(QUESTIONS.nodes, { state });
  await recorder.ask(QUESTIONS.files, {});
  await recorder.ask(QUESTIONS.forecast, {});

  await recorder.ask(QUESTIONS.hosts, {});
  const named = new Set([...samples, ...findings.flatMap(({ sampleJobs }) => sampleJobs)]);
  const jobs = isService ? await recordActivity(source, recorder) : recordFiles(source, recorder, named);
  const { from, to } = selection;
  return {
    at: now,
    from,
    to,
    timezone,
    answers: Object.fromEntries(recorder.answers),
    ...jobs,
    omissions: [...recorder.omissions],
  };
}
