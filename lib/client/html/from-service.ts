import { isFinal, JOB_STATES } from "../../core/job.ts";
import { orNull } from "../../core/question.ts";
import { QUESTIONS } from "../../questions/index.ts";
import { inParallel } from "../../util/concurrency.ts";
import type { Client } from "../client.ts";
import type { Recorder } from "./recorder.ts";
import { overlaps } from "./selection.ts";
import { answerKey, type Snapshot } from "./snapshot-format.ts";

/** Each job and each tick takes a request. */
const MOST = { jobsOfAKind: 200, ticks: 50 };

/** The latest ticks and alerts, which files do not have, and the newest jobs of each kind. */
export async function recordActivity(client: Client, recorder: Recorder): Promise<Pick<Snapshot, "jobs" | "jobCount">> {
  const { host, from, to } = recorder.selection;
  const { ticks } = await client.whole(QUESTIONS.changes, { host, limit: MOST.ticks });
  recorder.answers.set(answerKey(QUESTIONS.changes.path), { ticks, next: null });
  for (const { tick } of ticks) {
    for await (const page of client.pages(QUESTIONS.tick, { host, tick })) {
      recorder.answers.set(answerKey(QUESTIONS.tick.path, { tick }), { ...page, next: null });
      break;
    }
  }
  await recorder.ask(QUESTIONS.alerts, {});

  const kinds = [...JOB_STATES.map((state) => ({ state })), { state: "Completed", outcome: "failed" } as const];
  const lists = await inParallel(kinds, (kind) =>
    client.whole(QUESTIONS.jobs, { ...kind, host, to, order: "desc", limit: MOST.jobsOfAKind }),
  );
  const rows = lists
    .flatMap(({ jobs }) => jobs)
    .filter(({ state, since }) => !isFinal(state) || overlaps({ from }, 0, since));
  const wanted = new Map(
    rows.map(({ host, system, id }) => [JSON.stringify([host, system, id]), { host, system, id }]),
  );
  const found = await inParallel([...wanted.values()], (job) => orNull(client.whole(QUESTIONS.job, job)), 4);
  const jobs = found.flatMap((job) => job ?? []).map(({ earlier: _earlier, caveats: _caveats, ...job }) => job);
  if (lists.some((list) => list.jobs.length === MOST.jobsOfAKind))
    recorder.omissions.add(
      `Up to ${MOST.jobsOfAKind} jobs of each state, and as many failed ones, are listed. Sums cover them all.`,
    );
  if (ticks.length > 0)
    recorder.omissions.add(`Up to ${MOST.ticks} of the latest ticks are shown, each with its first page of jobs.`);
  return { jobs, jobCount: jobs.length };
}
