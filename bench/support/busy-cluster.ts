import { type TraceJob, withBatches } from "../../scripts/forecast/trace.ts";

export const CLUSTER_START = Date.UTC(2025, 2, 3) / 1000;

/** Each queue has cores of its own. `short` is seldom full, and `long` usually is. */
const QUEUES = [
  { queue: "short", size: 64, cores: [1, 2, 4], walltime: 3600 },
  { queue: "long", size: 80, cores: [1, 4, 16], walltime: 4 * 3600 },
] as const;
const USERS = 8;

/** An invented cluster that starts jobs in the order they came. Users submit single jobs and now and then a burst. */
export function busyCluster(count: number, seed = 1): TraceJob[] {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pick = <T>(values: readonly T[]) => values[Math.floor(random() * values.length)] as T;
  const queues = QUEUES.map((queue) => ({ ...queue, freeAt: Array<number>(queue.size).fill(0), lastStart: 0 }));
  const jobs: Omit<TraceJob, "batch">[] = [];
  for (let submit = CLUSTER_START; jobs.length < count; submit += Math.ceil(-600 * Math.log(random()))) {
    const place = pick(queues);
    const { queue, walltime, freeAt } = place;
    const burst = random() < 0.04 ? 20 + Math.floor(60 * random()) : 1;
    const [user, cores] = [`u${Math.floor(random() * USERS)}`, burst > 1 ? 1 : pick<number>(place.cores)];
    const usualRun = walltime * (0.1 + 0.4 * random());
    for (let member = 0; member < burst && jobs.length < count; member++) {
      submit += Math.floor(2 * random());
      freeAt.sort((a, b) => a - b);
      const start = Math.max(submit + Math.floor(20 * random()), freeAt[cores - 1] ?? 0, place.lastStart);
      const end = start + Math.ceil(usualRun * (0.6 + 0.8 * random()));
      freeAt.fill(end, 0, cores);
      place.lastStart = start;
      jobs.push({ id: jobs.length + 1, submit, start, end, cores, walltime, user, queue, exit: 0 });
    }
  }
  return withBatches(jobs);
}
