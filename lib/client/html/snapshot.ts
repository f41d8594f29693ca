import { compareText, naturalKey } from "../../core/entity.ts";
import { FILE_STATUSES } from "../../core/file-record.ts";
import { JOB_STATES, type Job } from "../../core/job.ts";
import { OWNER_DIMENSIONS } from "../../core/job-aggregates.ts";
import type { OfflineReading } from "../../offline/read.ts";
import type { Diagnosis } from "../../questions/diagnosis/diagnose.ts";
import { everyJob } from "../../questions/diff.ts";
import type { MachineDetail } from "../../questions/machine.ts";
import type { Report } from "../../questions/report.ts";
import type { TaskList } from "../../systems/crab/questions/tasks.ts";
import { WORKFLOW_STATUSES } from "../../systems/pegasus/model/runs.ts";
import type { WorkflowDetail } from "../../systems/pegasus/questions/answers.ts";
import type { WorkflowList } from "../../systems/pegasus/questions/workflows.ts";
import { latestSeries } from "./latest-series.ts";
import { Recorder } from "./recorder.ts";
import { answerKey, lostRuns, type Snapshot } from "./snapshot-format.ts";
import { timedChanges } from "./timed-changes.ts";

/** These keep a file small enough to send by e-mail. */
const MOST = { jobs: 25_000, sites: 100, machines: 300, tasks: 1000, workflows: 100, attempts: 500 };

/** `total` counts those that `all` has already lost. */
function first<T>(recorder: Recorder, what: Exclude<keyof typeof MOST, "jobs">, all: T[], total = all.length): T[] {
  if (all.length > MOST[what]) recorder.omissions.add(`${MOST[what]} of ${total} ${what} have a page of their own.`);
  return all.slice(0, MOST[what]);
}

/** Asked together, so that they share passes over the jobs. Returns the ids of the jobs that they name. */
async function recordSites(recorder: Recorder, blamed: string[]): Promise<string[]> {
  const [report] = await Promise.all([
    recorder.ask<Report>("/v1/report"),
    recorder.ask("/v1/distributions", { query: { system: "pbs", by: "queue" } }),
    ...OWNER_DIMENSIONS.map((by) => recorder.ask("/v1/usage", { query: { by }, list: "usage" })),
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
    [...new Set([...blamed, ...report.machines.map(({ machine }) => machine)])],
    report.machineCount,
  );
  const [details] = await Promise.all([
    Promise.all(
      machines.map((machine) => recorder.ask<MachineDetail>("/v1/machines/{machine}", { params: { machine } })),
    ),
    ...[undefined, ...sites].flatMap((site) => [
      recorder.ask("/v1/report", { query: { site } }),
      latestSeries((window) => recorder.ask("/v1/report/series", { query: { site, ...window } }), recorder.now),
      recorder.ask("/v1/distributions", { query: { site } }),
    ]),
  ]);
  return details.flatMap(({ sampleJobs }) => sampleJobs.map(({ id }) => id));
}

async function recordTasks(recorder: Recorder): Promise<void> {
  const list = await recorder.ask<TaskList>("/v1/tasks", { list: "tasks" });
  const needy = list.tasks.filter(({ attention }) => attention.length > 0);
  recorder.answers.set(answerKey("/v1/tasks", { attention: "true" }), { ...list, tasks: needy, next: null });
  for (const { taskName: name } of first(recorder, "tasks", list.tasks)) {
    await recorder.ask("/v1/tasks/{name}", { params: { name } });
    await recorder.ask("/v1/tasks/{name}/jobs", { params: { name }, list: "jobs" });
  }
}

async function recordWorkflows(recorder: Recorder): Promise<void> {
  const { workflows } = await recorder.ask<WorkflowList>("/v1/workflows", { list: "workflows" });
  for (const status of WORKFLOW_STATUSES) await recorder.ask("/v1/workflows", { query: { status }, list: "workflows" });
  const attempts: { id: string; name: string; attempt: number; failed: boolean }[] = [];
  for (const { id } of first(recorder, "workflows", workflows)) {
    await recorder.ask("/v1/workflows/{id}", { params: { id }, query: { limit: 1 } });
    const ask = (query: { state?: string }) =>
      recorder.ask<Pick<WorkflowDetail, "nodes">>("/v1/workflows/{id}/nodes", { params: { id }, query, list: "nodes" });
    for (const state of JOB_STATES) await ask({ state });
    for (const { name, attemptCount, trouble } of (await ask({})).nodes) {
      for (let attempt = attemptCount; attempt >= Math.min(1, attemptCount); attempt--) {
        attempts.push({ id, name, attempt: attempt === attemptCount ? 0 : attempt, failed: trouble !== null });
      }
    }
  }
  attempts.sort((a, b) => Number(b.failed) - Number(a.failed));
  for (const { id, name, attempt } of first(recorder, "attempts", attempts)) {
    await recorder.ask("/v1/workflows/{id}/nodes/{name}", {
      params: { id, name },
      query: { attempt: attempt || undefined },
    });
  }
}

/** Past the limit: first the jobs that a page names, then the unfinished and the failed, then the newest. */
function keptJobs(recorder: Recorder, reading: OfflineReading, named: ReadonlySet<string>) {
  const rank = ({ id, state, exitCode }: Job) =>
    named.has(id) ? 3 : state !== "Completed" ? 2 : exitCode === 0 ? 0 : 1;
  const best = (jobs: Job[]) => jobs.sort((a, b) => rank(b) - rank(a) || b.since - a.since).slice(0, MOST.jobs);
  let kept: Job[] = [];
  let count = 0;
  for (const job of everyJob(reading)) {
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
  return { jobs: keyed.map(({ job }) => job), jobCount: count };
}

/** The answer to each question that the dashboard asks, for files that were just read. */
export async function snapshotOf(reading: OfflineReading, now: number): Promise<Snapshot> {
  const recorder = new Recorder(reading, now);
  const { answers } = recorder;
  const ticks = timedChanges(() => everyJob(reading));
  answers.set(answerKey("/v1/changes"), { ticks: ticks.map(({ summary }) => summary), next: null });
  for (const { detail } of ticks) answers.set(answerKey(`/v1/changes/${detail.tick}`), detail);

  const { findings } = await recorder.ask<Diagnosis>("/v1/diagnosis", { list: "findings" });
  const blamed = findings.filter(({ kind }) => kind === "black-hole").map(({ subject }) => subject);
  const samples = await recordSites(recorder, blamed);
  await recordTasks(recorder);
  await recordWorkflows(recorder);
  for (const state of [undefined, "up", "down"]) await recorder.ask("/v1/nodes", { query: { state }, list: "nodes" });
  for (const status of [undefined, ...FILE_STATUSES])
    await recorder.ask("/v1/files", { query: { status }, list: "files" });

  const lastUpload = reading.files.reduce((latest, { modified }) => Math.max(latest, modified), 0);
  const host = { host: reading.host, lastUpload, pending: 0, timezone: reading.files[0]?.timezone ?? null, site: null };
  answers.set(answerKey("/v1/hosts"), { hosts: [host], next: null });
  answers.set(answerKey("/v1/alerts"), { alerts: [], next: null });
  const jobs = keptJobs(recorder, reading, new Set([...samples, ...findings.flatMap(({ sampleJobs }) => sampleJobs)]));
  return { at: now, answers: Object.fromEntries(answers), ...jobs, omissions: [...recorder.omissions] };
}
