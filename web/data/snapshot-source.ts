import type { Parameters } from "../../lib/client/address.ts";
import { answerKey, type Snapshot } from "../../lib/client/html/snapshot-format.ts";
import type { TickDetail } from "../../lib/core/activity.ts";
import { type Job, zeroCounts } from "../../lib/core/job.ts";
import { chosenJob, type JobFilters, unindexedFilter } from "../../lib/core/job-filter.ts";
import { NotFoundError } from "../../lib/core/question.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import type { Report } from "../../lib/questions/report.ts";
import { failureCode } from "../../lib/systems/crab/model/job-failures.ts";
import { tasksIn } from "./snapshot-tasks.ts";
import type { Path, Source } from "./source.ts";

function jobTest(filters: JobFilters & { host?: string }) {
  const passes = unindexedFilter(filters) ?? (() => true);
  return (job: Snapshot["jobs"][number]) =>
    (["host", "state", "system"] as const).every((name) => (filters[name] ?? job[name]) === job[name]) && passes(job);
}

/** A file keeps no caveats with its jobs, so those of its report stand for them. */
const jobCaveats = (answers: Snapshot["answers"]) => (answers[answerKey("/v1/report")] as Report).caveats;

function jobsPage({ jobs, answers }: Snapshot, { limit, cursor, ...filters }: Parameters) {
  const found = jobs.filter(jobTest(filters));
  const [from, to] = [Number(cursor ?? 0), Number(cursor ?? 0) + Number(limit ?? 100)];
  return {
    jobs: (filters.order === "desc" ? found.reverse() : found).slice(from, to),
    next: to < found.length ? String(to) : null,
    caveats: jobCaveats(answers),
  };
}

function findings({ answers }: Snapshot, { system, kind }: Parameters) {
  const all = answers[answerKey("/v1/diagnosis")] as Diagnosis;
  const isAsked = (entry: { system: string }) => (system ?? entry.system) === entry.system;
  return {
    ...all,
    windows: all.windows.filter(isAsked),
    findings: all.findings.filter((finding) => isAsked(finding) && (kind ?? finding.kind) === finding.kind),
  };
}

/** The lists that a file holds whole, and the parameters that filter their rows by a field of the same name. */
const FILTERED: Partial<Record<Path, [list: string, ...filters: string[]]>> = {
  "/v1/files": ["files", "status", "path"],
  "/v1/workflows": ["workflows", "status"],
  "/v1/workflows/{id}/nodes": ["nodes", "state", "outcome"],
  "/v1/tasks/{name}/jobs": ["jobs", "state", "site", "exitCode"],
};

function matches(row: Record<string, unknown>, name: string, wanted: unknown): boolean {
  if (name === "path") return String(row.path).startsWith(String(wanted));
  return (name === "exitCode" ? failureCode(row as never) : row[name]) === wanted;
}

function recorded({ answers }: Snapshot, route: Path, parameters: Parameters) {
  const [list, ...filters] = FILTERED[route] ?? [];
  const others = Object.entries(parameters).filter(([name]) => !filters.includes(name));
  const answer = answers[answerKey(route, Object.fromEntries(others))] as Record<string, never[]> | undefined;
  if (!list || !answer) return answer;
  const given = filters.filter((name) => parameters[name] !== undefined);
  return {
    ...answer,
    [list]: answer[list]?.filter((row) => given.every((name) => matches(row, name, parameters[name]))),
  };
}

/** A file has recorded these two answers only for the owners of tasks. */
function ofOtherUser({ answers, jobs }: Snapshot, route: Path, user: string) {
  const lacks = (message: string) => [{ kind: "report-file", host: null, message }];
  if (route === "/v1/forecast") return { parts: [], caveats: lacks(`This file holds no forecast for ${user} alone.`) };
  const counts = zeroCounts();
  for (const job of jobs) if (job.user === user) counts[job.state]++;
  return {
    ...(answers[answerKey(route)] as object),
    counts,
    caveats: lacks("Only the jobs that this file lists with a user are counted."),
  };
}

function tickIn({ answers }: Snapshot, tick: unknown, state: string) {
  const detail = answers[answerKey("/v1/changes/{tick}", { tick })] as TickDetail | undefined;
  return (
    detail && {
      ...detail,
      states: Object.fromEntries(Object.entries(detail.states).filter(([name]) => name === state)),
    }
  );
}

/** Gives what the service would answer, or undefined if the file does not hold it. */
function answersOf(snapshot: Snapshot): (route: Path, parameters?: Parameters) => unknown {
  const jobsById = new Map<string, Job[]>();
  for (const job of snapshot.jobs) {
    const key = `${job.host} ${job.system} ${job.id}`;
    jobsById.set(key, [...(jobsById.get(key) ?? []), job]);
  }
  return (route, { host, ...parameters } = {}) => {
    if (route === "/v1/jobs") return jobsPage(snapshot, { host, ...parameters });
    if (route === "/v1/tasks") return tasksIn(snapshot, parameters);
    if (parameters.user)
      return recorded(snapshot, route, parameters) ?? ofOtherUser(snapshot, route, String(parameters.user));
    // A link to a machine names no zone, and the file has only one.
    if (route === "/v1/machines/{machine}") parameters.timezone = snapshot.timezone;
    if (route === "/v1/diagnosis") return findings(snapshot, parameters);
    const { tick, state, system, id } = parameters;
    if (route === "/v1/changes/{tick}" && state) return tickIn(snapshot, tick, String(state));
    if (route !== "/v1/jobs/{host}/{system}/{id}") return recorded(snapshot, route, parameters);
    const jobs = jobsById.get(`${host} ${system} ${id}`);
    const job = chosenJob(jobs ?? [], parameters.submitted ? Number(parameters.submitted) : undefined);
    return job ? { ...job, caveats: jobCaveats(snapshot.answers) } : undefined;
  };
}

/** `packed` is gzip in base64. */
export async function snapshotSource(packed: string) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const snapshot: Snapshot = await new Response(unpacked).json();
  const answerTo = answersOf(snapshot);
  const source: Source = {
    snapshot,
    async get(route, parameters) {
      const answer = answerTo(route, parameters);
      if (answer !== undefined) return answer;
      throw new NotFoundError("This report file does not hold that. The command can tell it from the logs.");
    },
  };
  const hasJobs = ({ on, rows, ...filters }: Parameters) => {
    const matches = jobTest({ host: on as string, ...filters });
    return rows === undefined ? snapshot.jobs.some(matches) : snapshot.jobs.filter(matches).length === rows;
  };
  const holds = (route: Path, parameters: Parameters = {}) =>
    route === "/v1/jobs" ? hasJobs(parameters) : answerTo(route, parameters) !== undefined;
  return { source, holds };
}
