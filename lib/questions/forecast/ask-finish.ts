import type { Scope } from "../../core/dataset.ts";
import { fromNow, OUTLOOKS, type Work } from "../../core/finish/outlook.ts";
import type { Range } from "../../core/finish/range.ts";
import { isFinal } from "../../core/job.ts";
import type { ListedJob } from "../../core/job-type.ts";
import { namePattern } from "../../core/name-pattern.ts";
import { NotFoundError } from "../../core/question.ts";
import type { System } from "../../core/system.ts";
import { compareText } from "../../util/compare.ts";
import { count, figure, utcTime } from "../../util/wording.ts";
import type { Forecast, Part } from "./answer.ts";
import { batchWork, inBatches, jobsMatching, jobsNumbered, MOST_SEARCHED } from "./batches.ts";
import type { JobSource } from "./job-lists.ts";

const MOST_PARTS_LISTED = 1000;

export interface FinishQuery {
  batch?: string;
  task?: string;
  workflow?: string;
  user?: string;
  /** Given if the question is about another time than the present. */
  at?: number;
}

type SystemWork = Work & { system: string };
type Caveats = Forecast["caveats"];

function isOf(user: string | undefined) {
  return (owned: { user: string | null }) => user === undefined || owned.user === user;
}

/** A cluster or an array by its number, as in `1234` or `1234[].server`, or else the jobs whose name matches. */
async function namedBatch(source: JobSource, name: string, { user }: FinishQuery, at: number, caveats: Caveats) {
  const number = /^(\d{1,15})(?:\[\].*|\.)?$/.exec(name)?.[1];
  const { rows = [], hasOpenParent = false } = number ? await jobsNumbered(source, number) : {};
  if (hasOpenParent && !rows.some(({ state }) => state === "Idle")) {
    const message = `The logs may lack the jobs of array ${name} that have not started. Add a listing that has them, such as that of qstat -f -t.`;
    caveats.push({ kind: "unlisted-jobs", host: source.host, message });
  }
  if (rows.length > 0) return batchWork(source, name, rows, at);
  const isNamed = await namePattern(name);
  const matches = (row: ListedJob) => row.name !== null && isNamed(row.name) && isOf(user)(row);
  return batchWork(source, name, await jobsMatching(source, matches, at), at);
}

/** Every batch that is not over. A workflow's jobs are left to it where there is one. */
async function openBatches(source: JobSource, query: FinishQuery, at: number, hasWorkflows: boolean) {
  const matches = (row: ListedJob) => isOf(query.user)(row) && !(hasWorkflows && row.dagNode !== null);
  const open = inBatches(
    await jobsMatching(source, matches, at, query.at === undefined ? "open-now" : "open-then"),
  ).filter(({ rows }) => rows.some(({ state, since }) => !isFinal(state) || since > at));
  return Promise.all(open.map(({ name, rows }) => batchWork(source, name, rows, at)));
}

async function worksOf(
  scope: Scope,
  systems: readonly System[],
  sources: readonly JobSource[],
  query: FinishQuery,
  caveats: Caveats,
): Promise<SystemWork[]> {
  const isProduction = (query.batch ?? query.task ?? query.workflow) === undefined;
  const works: SystemWork[] = [];
  let hasWorkflows = false;
  for (const { name: system, work } of systems) {
    const glob = work && query[work.noun];
    if (!work || (glob === undefined && !isProduction)) continue;
    const listed = (await work.list(scope, glob ? await namePattern(glob) : undefined)).filter(isOf(query.user));
    hasWorkflows ||= work.noun === "workflow" && listed.length > 0;
    for (const each of listed) works.push({ ...each, system });
  }
  for (const source of sources) {
    const batches = query.batch ? [await namedBatch(source, query.batch, query, scope.now, caveats)] : [];
    const all = isProduction ? await openBatches(source, query, scope.now, hasWorkflows) : batches;
    for (const work of all) if (work) works.push({ ...work, system: source.type.system });
  }
  return works;
}

function partOf({ host, system, name, jobs, outlook, reason, endsAt }: SystemWork, at: number): Part {
  const left = outlook === "finished" ? { p50: 0, p90: 0 } : endsAt && fromNow(endsAt, at);
  const isSure = outlook === "under-way" || outlook === "finished";
  return { host, system, name, jobs, outlook, finish: isSure ? left : null, reason, rough: isSure ? null : left };
}

/** The whole is done when its last part is. Parts share slots and so run late together, and their ranges do not add. */
function wholeOf(parts: readonly Part[]): Pick<Part, "outlook" | "finish" | "reason" | "rough"> {
  const ranges = parts.flatMap(({ finish, rough }) => finish ?? rough ?? []);
  const latest = (level: keyof Range) => ranges.reduce((most, range) => Math.max(most, range[level]), 0);
  const range = { p50: latest("p50"), p90: latest("p90") };
  const isGoing = parts.some(({ outlook }) => outlook === "under-way");
  // A part that has only just begun need not keep a date from the others.
  const open = parts.filter(({ outlook, finish, rough }) => !finish && !(isGoing && outlook === "unknown" && rough));
  const [worst] = open;
  const telling = worst ?? parts.find(({ finish, reason }) => finish && reason);
  const others = open.length > 1 ? ` (${count(open.length - 1, "other")} with no date)` : "";
  const reason =
    telling && parts.length > 1 ? `${telling.name}: ${telling.reason}${others}` : (telling?.reason ?? null);
  if (!worst) return { outlook: isGoing ? "under-way" : "finished", finish: range, reason, rough: null };
  return { outlook: worst.outlook, finish: null, reason, rough: range.p90 > 0 ? range : null };
}

/** When what is named will be over, or with no name everything that is not. `scope.now` is the time of the question. */
export async function finishes(
  scope: Scope,
  systems: readonly System[],
  sources: readonly JobSource[],
  query: FinishQuery,
) {
  const caveats: Caveats = [];
  const parts = (await worksOf(scope, systems, sources, query, caveats)).map((work) => partOf(work, scope.now));
  const { batch, task, workflow } = query;
  if (parts.length === 0 && batch) {
    const searched = `among the unfinished and the latest ${figure(MOST_SEARCHED)}`;
    throw new NotFoundError(
      `By ${utcTime(scope.now)} there was no cluster or array ${batch}, and no job of that name ${searched}`,
    );
  }
  if (parts.length === 0 && (task ?? workflow)) {
    throw new NotFoundError(task ? `No task matches ${task}` : `No workflow matches ${workflow}`);
  }
  const median = ({ finish, rough }: Part) => (finish ?? rough)?.p50 ?? 0;
  const urgency = ({ outlook }: Part) => OUTLOOKS.indexOf(outlook);
  parts.sort((a, b) => urgency(a) - urgency(b) || median(b) - median(a) || compareText(a.name, b.name));
  const partsLeftOut = Math.max(0, parts.length - MOST_PARTS_LISTED);
  return { ...wholeOf(parts), parts: parts.slice(0, MOST_PARTS_LISTED), partsLeftOut, caveats };
}
