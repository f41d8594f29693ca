import { compareText, naturalKey } from "../core/entity.ts";
import { JOB_STATES, type Job, type JobState } from "../core/job.ts";
import type { Reading } from "../core/system.ts";
import { JOB_TYPES } from "../systems/index.ts";

export interface JobDiff {
  states: Record<JobState, { entered: string[]; exited: string[] }>;
}

type Placed = Pick<Job, "system" | "id" | "state">;

export function* everyJob(reading: Reading): Generator<Job> {
  for (const kind of JOB_TYPES) yield* reading.items(kind);
}

/** For each state, the ids that only `after` has in it, and those that only `before` has. */
export function diffJobs(before: Iterable<Placed>, after: Iterable<Placed>): JobDiff {
  // Counted rather than kept in sets, since a reused id can be in one state twice.
  const net = new Map<string, Placed & { count: number }>();
  const count = (jobs: Iterable<Placed>, sign: number) => {
    for (const { system, id, state } of jobs) {
      const subject = JOB_TYPES.find((kind) => kind.system === system)?.entityIdOf?.(id) ?? id;
      const key = `${system} ${state} ${naturalKey(subject)}`;
      net.set(key, { system, id, state, count: (net.get(key)?.count ?? 0) + sign });
    }
  };
  count(before, -1);
  count(after, 1);
  const empty = JOB_STATES.map((state) => [state, { entered: [], exited: [] }]);
  const states: JobDiff["states"] = Object.fromEntries(empty);
  for (const [, job] of [...net].sort(([a], [b]) => compareText(a, b))) {
    const ids = states[job.state][job.count > 0 ? "entered" : "exited"];
    for (let copy = 0; copy < Math.abs(job.count); copy++) ids.push(job.id);
  }
  return { states };
}
