import type { EntityType, FactStore, Source } from "../../core/entity.ts";
import type { TaskFact } from "./model/facts.ts";
import { outlineOf, outlineTime, TASK_OUTLINES } from "./model/outline.ts";
import { isUnderWay, TASK_STATUSES } from "./model/report.ts";
import { mergeTasks, resolveTask, type Task, type TaskRow } from "./model/task.ts";
import { compactTask } from "./model/timeline.ts";
import type { StaleCause } from "./parse/failed-query.ts";

const TASKS_FEED = "tasks";

const FACTS_BETWEEN_COMPACTIONS = 256;

/** Compacts each file's facts as they come, as a log that was polled for weeks holds thousands of reports. */
function compactingStore(): FactStore<TaskFact> {
  const tasks = new Map<string, { source: number; facts: TaskFact[]; compactAt: number }[]>();
  return {
    add(id, source, fact) {
      const files = tasks.get(id) ?? [];
      tasks.set(id, files);
      const file = files.at(-1);
      if (file?.source !== source)
        return void files.push({ source, facts: [fact], compactAt: FACTS_BETWEEN_COMPACTIONS });
      file.facts.push(fact);
      const replacesJobs = fact.type === "jobs" && file.facts.find(({ type }) => type === "jobs") !== fact;
      if (!replacesJobs && (fact.type === "sighting" || file.facts.length < file.compactAt)) return;
      file.facts = compactTask([{ path: "", version: 0, facts: file.facts }])[0]?.facts ?? [];
      file.compactAt = file.facts.length * 2 + FACTS_BETWEEN_COMPACTIONS;
    },
    ids: () => tasks.keys(),
    get: (id) => (tasks.get(id) ?? []).map(({ source, facts }) => [source, facts]),
  };
}

const resolved = new WeakMap<object, { sizes: string; tasks: Task[] }>();

/** Offline, a list asks for each task twice, with the very same arrays of facts: to order it, and to show it. */
function resolveOnce(taskName: string, sources: readonly Source<TaskFact>[]): Task[] {
  const facts = sources[0]?.facts ?? [];
  const sizes = sources.map((source) => `${source.path} ${source.version} ${source.facts.length}`).join("\n");
  const known = resolved.get(facts);
  const tasks = known?.sizes === sizes ? known.tasks : resolveTask(taskName, sources);
  resolved.set(facts, { sizes, tasks });
  return tasks;
}

export const TASKS: EntityType<TaskFact, Task, TaskRow> = {
  name: "crab-task",
  system: "crab",
  states: TASK_STATUSES,
  gauge: { name: "crab_tasks", help: "CRAB tasks by state." },
  changeFeed: TASKS_FEED,
  listing: "by-id",
  aggregates: [TASK_OUTLINES],
  resolve: resolveOnce,
  merge: mergeTasks,
  status: ({ row }) => ({
    state: row.status,
    since: row.statusSince,
    activeFiles: isUnderWay(row.status) && row.queried && !row.dismissed ? [row.path] : [],
  }),
  row: ({ row }) => row,
  addTotals: ({ row }, add) =>
    add(TASK_OUTLINES, outlineTime(row), { outline: JSON.stringify(outlineOf(row)) }, { tasks: 1 }),
  compact: compactTask,
  createStore: compactingStore,
};

export type FailedQuery = { at: number; cause: StaleCause };

const newestFirst = (a: FailedQuery, b: FailedQuery) => b.at - a.at;

/**
 * The newest failed query in a file of saved output, by the file's path. `crab status > status.txt` with an expired
 * proxy leaves a file that names no task, so its path is all that ties it to the tasks that it used to hold.
 */
export const FAILED_QUERIES: EntityType<FailedQuery, FailedQuery, FailedQuery> = {
  name: "crab-failed-query",
  system: "crab",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_, sources) =>
    sources
      .flatMap((source) => source.facts)
      .sort(newestFirst)
      .slice(0, 1),
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (item) => item,
  compact(sources) {
    const [newest] = sources.flatMap((source) => source.facts).sort(newestFirst);
    return sources.flatMap((source) => (newest && source.facts.includes(newest) ? { ...source, facts: [newest] } : []));
  },
};
