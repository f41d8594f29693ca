import { compareText } from "../../../core/entity.ts";
import type { Breakdown, Statistics, Tally } from "../questions/answers.ts";
import type { Attempt, Outcome } from "./attempts.ts";
import type { BriefTask, Cluster } from "./job-files.ts";
import { stepSeconds, sumOf, toMilliseconds } from "./times.ts";

interface CountedAttempt extends Pick<Attempt, "outcome" | "main" | "site"> {
  tasks: readonly BriefTask[];
  cluster: Cluster | null;
}

export interface CountedNode {
  outcome: Outcome | null;
  /** A sub-workflow's time is that of its own nodes, if their logs were `read`. */
  subWorkflow: "read" | "unread" | null;
  /** The user's own tasks: none in a job that Pegasus added, several in a clustered one. */
  taskCount: number;
  transformation: string | null;
  cores: number;
  attempts: readonly CountedAttempt[];
}

interface Run {
  outcome: Outcome | null;
  retry: boolean;
  badput: boolean;
  seconds: number | null;
  cpuSeconds: number | null;
}

class Breakdowns {
  private readonly runs = new Map<string | null, Run[]>();

  add(name: string | null, run: Run): void {
    const runs = this.runs.get(name);
    if (runs) runs.push(run);
    else this.runs.set(name, [run]);
  }

  rows(): Breakdown[] {
    const rows = [...this.runs].map(([name, runs]): Breakdown => {
      const times = runs.flatMap(({ seconds }) => seconds ?? []).sort((a, b) => a - b);
      const totalSeconds = sumOf(times) ?? 0;
      return {
        name,
        count: runs.length,
        succeeded: runs.filter(({ outcome }) => outcome === "succeeded").length,
        failed: runs.filter(({ outcome }) => outcome === "failed").length,
        retries: runs.filter(({ retry }) => retry).length,
        minSeconds: sumOf(times.slice(0, 1)),
        maxSeconds: sumOf(times.slice(-1)),
        meanSeconds: times.length === 0 ? null : toMilliseconds(totalSeconds / times.length),
        totalSeconds,
        badputSeconds: sumOf(runs.map(({ badput, seconds }) => (badput ? seconds : null))) ?? 0,
        cpuSeconds: sumOf(runs.map(({ cpuSeconds }) => cpuSeconds)),
      };
    });
    return rows.sort((a, b) => b.totalSeconds - a.totalSeconds || compareText(a.name ?? "", b.name ?? ""));
  }
}

type Counts = Pick<Tally, "succeeded" | "failed" | "total" | "retries">;

function tally(parts: readonly Counts[]): Tally {
  const sum = (name: keyof Counts) => parts.reduce((total, part) => total + part[name], 0);
  const [succeeded, failed, total, retries] = [sum("succeeded"), sum("failed"), sum("total"), sum("retries")];
  return {
    succeeded,
    failed,
    incomplete: total - succeeded - failed,
    total,
    retries,
    totalWithRetries: succeeded + failed + retries,
  };
}

function nodeCounts({ outcome, attempts }: CountedNode, each = 1): Counts {
  const retries = each * Math.max(0, attempts.length - 1);
  return {
    succeeded: outcome === "succeeded" ? each : 0,
    failed: outcome === "failed" ? each : 0,
    total: each,
    retries,
  };
}

/** A clustered job that failed may still have finished some of its tasks, and never reached others. */
function taskCounts(node: CountedNode): Counts {
  const counts = nodeCounts(node, node.taskCount);
  const { tasks = [], cluster = null } = node.attempts.at(-1) ?? {};
  const failed = cluster?.failed ?? tasks.filter((task) => task.failed).length;
  if (node.taskCount < 2 || node.outcome !== "failed" || failed === 0) return counts;
  const succeeded = cluster?.succeeded ?? tasks.length - failed;
  return { ...counts, succeeded, failed, total: Math.max(counts.total, succeeded + failed) };
}

/** `unnamed` nodes were counted by DAGMan, but never started and are in no file that was read. */
export function statisticsOf(nodes: readonly CountedNode[], unnamed: number): Statistics {
  const [transformations, sites] = [new Breakdowns(), new Breakdowns()];
  const seconds = { jobSeconds: 0, badputSeconds: 0, submitSideJobSeconds: 0, submitSideBadputSeconds: 0 };
  for (const { attempts, cores, transformation, subWorkflow } of nodes) {
    if (subWorkflow === "read") continue;
    const timesCores = (time: number | null) => (time === null ? null : time * cores);
    for (const [index, { outcome, main, site, tasks }] of attempts.entries()) {
      const badput = outcome === "failed";
      const submitSide = timesCores(stepSeconds(main));
      seconds.submitSideJobSeconds += submitSide ?? 0;
      if (badput) seconds.submitSideBadputSeconds += submitSide ?? 0;
      if (subWorkflow || (outcome === null && submitSide === null)) continue;

      const run = { outcome, retry: index > 0, badput, seconds: submitSide, cpuSeconds: null };
      const timed = tasks.filter((task) => task.durationSeconds !== null);
      const taskRuns = timed.map((task) => {
        const own: Outcome = task.failed ? "failed" : "succeeded";
        const taskRun = {
          ...run,
          outcome: tasks.length > 1 ? own : outcome,
          seconds: timesCores(task.durationSeconds),
          cpuSeconds: task.cpuSeconds,
        };
        transformations.add(task.transformation ?? transformation, taskRun);
        return taskRun;
      });
      if (timed.length === 0) transformations.add(transformation, run);
      const time = timed.length === 0 ? submitSide : taskRuns.reduce((sum, task) => sum + (task.seconds ?? 0), 0);
      sites.add(site, { ...run, seconds: time, cpuSeconds: sumOf(timed.map((task) => task.cpuSeconds)) });
      seconds.jobSeconds += time ?? 0;
      if (badput) seconds.badputSeconds += time ?? 0;
    }
  }
  const jobs = nodes.filter(({ subWorkflow }) => subWorkflow === null);
  return {
    tasks: tally(jobs.map(taskCounts)),
    jobs: tally([...jobs.map((node) => nodeCounts(node)), { succeeded: 0, failed: 0, total: unnamed, retries: 0 }]),
    subWorkflows: tally(nodes.filter(({ subWorkflow }) => subWorkflow !== null).map((node) => nodeCounts(node))),
    ...seconds,
    jobSeconds: toMilliseconds(seconds.jobSeconds),
    badputSeconds: toMilliseconds(seconds.badputSeconds),
    transformations: transformations.rows(),
    sites: sites.rows(),
  };
}
