import type { Source } from "../../../core/entity.ts";
import { entryOf } from "../../../core/rows.ts";
import { type Attempt, isAttempt, type JobFact } from "./facts.ts";
import { isCovered, taskCount } from "./ids.ts";
import { outcomeOf } from "./states.ts";

/** All that the files say of one attempt, and the file that says it best. */
export interface Merged extends Attempt {
  path: string;
}

/** Rows with one id and the same time are the same attempt: a requeue gives the job a new Submit. */
export const timeOf = ({ submit, start }: Pick<Attempt, "submit" | "start">) => submit ?? start ?? 0;

/** What stays true of an attempt, so that any of its rows may supply it. */
const LASTING = [
  ...["cluster", "user", "group", "account", "partition", "name", "submit"],
  ...["limitSeconds", "cpusRequested", "gpusRequested", "memoryRequestedMb"],
] as (keyof Attempt)[];
/** What a row that saw the same end may supply. */
const OF_ENDED = [...LASTING, "start", "machine", "cores", "gpus", "cpuSeconds", "exitCode"] as (keyof Attempt)[];

const suppliedBy = (row: Attempt, best: Attempt) => (row.ran && row.end === best.end ? OF_ENDED : LASTING);

const isPendingRange = ({ range, state }: Attempt) => range !== undefined && outcomeOf(state) === undefined;

function rankOf(row: Attempt): number[] {
  const { end = 0, state, type, ran, wallSeconds = 0, range = "" } = row;
  const ofRange = isPendingRange(row) ? -taskCount(range) : range.length;
  return [end, outcomeOf(state) ? 1 : 0, type === "sacct" ? 1 : 0, ran ? 1 : 0, wallSeconds, ofRange];
}

/** Of rows that rank the same, the one that was read last comes first. */
function bestFirst<Row extends Attempt>(rows: Row[]): Row[] {
  if (rows.length === 1) return rows;
  const ranked = rows.map((row) => ({ row, rank: rankOf(row) })).reverse();
  ranked.sort((a, b) => b.rank.reduce((order, value, at) => order || value - (a.rank[at] ?? 0), 0));
  return ranked.map(({ row }) => row);
}

/** An array has one pending range at a time, but each cancellation may leave a range of its own. */
function keyOf(row: Attempt, time = timeOf(row)): string {
  if (row.range === undefined) return `${time}`;
  return isPendingRange(row) ? `${time} pending` : `${time} ${Number.parseInt(row.range, 10)}`;
}

function merged(rows: Merged[]): Merged {
  const [best, ...others] = bestFirst(rows) as [Merged, ...Merged[]];
  for (const row of others) {
    for (const field of suppliedBy(row, best))
      if (best[field] === undefined) Object.assign(best, { [field]: row[field] });
  }
  return best;
}

/** A row with no Submit belongs with one that started or ended with it. One with no time at all goes with the latest. */
function timeAmong(rows: readonly Attempt[]): (row: Attempt) => number {
  if (rows.every(({ submit }) => submit !== undefined)) return timeOf;
  const byStart = new Map<number | undefined, number>();
  const byEnd = new Map<number | undefined, number>();
  let latest = 0;
  for (const row of rows.toSorted((a, b) => Number(a.submit !== undefined) - Number(b.submit !== undefined))) {
    if (row.submit === undefined && row.start === undefined) continue;
    const time = row.submit ?? byStart.get(row.start) ?? timeOf(row);
    if (row.start !== undefined) byStart.set(row.start, time);
    if (row.end !== undefined) byEnd.set(row.end, time);
    latest = Math.max(latest, time);
  }
  return ({ submit, start, end }) => submit ?? byStart.get(start) ?? byEnd.get(end) ?? end ?? latest;
}

/** Drops the pending range of an array whose tasks have all left it, and rows that show an array as a plain job. */
function withoutOvertaken(attempts: Merged[], facts: readonly JobFact[]): Merged[] {
  const tasks = facts.filter((fact) => fact.type === "task");
  const ranges = attempts.filter(({ range }) => range !== undefined);
  if (tasks.length + ranges.length === 0) return attempts;
  return attempts.filter((row) => {
    const isSameArray = (other: { submit: number | undefined }) => other.submit === row.submit;
    // jobcomp names a cancelled range by the array's id alone.
    if (row.range === undefined) {
      const twins = outcomeOf(row.state) ? ranges.filter((range) => !isPendingRange(range)) : [...ranges, ...tasks];
      return row.ran || !twins.some(isSameArray);
    }
    if (!isPendingRange(row)) return true;
    if (attempts.some((other) => other.range === undefined && outcomeOf(other.state) && isSameArray(other)))
      return false;
    const since = tasks.filter(({ submit }) => submit === undefined || submit >= timeOf(row));
    const listed = new Set(since.map(({ task }) => task));
    return !listed.has("last") && !isCovered(row.range, listed);
  });
}

/** The attempts under one id, oldest first, for each cluster that has the id. */
export function mergeAttempts(sources: readonly Source<JobFact>[], facts: readonly JobFact[]): Merged[][] {
  const rows = sources.flatMap(({ path, facts }) => facts.filter(isAttempt).map((row) => ({ path, ...row })));
  const usual = rows.find(({ cluster }) => cluster)?.cluster;
  const byCluster = new Map<string | undefined, Merged[]>();
  for (const row of rows) entryOf(byCluster, row.cluster ?? usual, () => []).push(row);
  return Array.from(byCluster.values(), (rows) => {
    const time = timeAmong(rows);
    const byKey = new Map<string, Merged[]>();
    for (const row of rows.toSorted((a, b) => time(a) - time(b)))
      entryOf(byKey, keyOf(row, time(row)), () => []).push(row);
    return withoutOvertaken(Array.from(byKey.values(), merged), facts);
  });
}

/** The rows of one attempt that `merged` takes something from, now or once a better row has come. */
function neededRows(rows: Attempt[]): Attempt[] {
  const supplied = new Set<string>();
  return bestFirst(rows).filter((row, place) => {
    const before = supplied.size;
    for (const field of row.ran ? OF_ENDED : LASTING) {
      if (row[field] !== undefined) supplied.add(LASTING.includes(field) ? field : `${field} ${row.end}`);
    }
    return place === 0 || supplied.size > before;
  });
}

/** Overlapping listings repeat a job's rows, which would otherwise pile up. */
export function dropRepeats(sources: readonly Source<JobFact>[]): Source<JobFact>[] {
  const rows = new Map<string, Attempt[]>();
  const latest = new Map<unknown, JobFact>();
  for (const fact of sources.flatMap(({ facts }) => facts)) {
    if (fact.type === "waiting") latest.set(fact.submit, fact);
    else if (!isAttempt(fact) || fact.submit === undefined) latest.set(JSON.stringify(fact), fact);
    else entryOf(rows, `${fact.cluster} ${keyOf(fact)}`, () => []).push(fact);
  }
  const kept = new Set([...latest.values(), ...[...rows.values()].flatMap(neededRows)]);
  const compacted = sources.map((source) => ({ ...source, facts: source.facts.filter((fact) => kept.has(fact)) }));
  return compacted.filter(({ facts }) => facts.length > 0);
}
