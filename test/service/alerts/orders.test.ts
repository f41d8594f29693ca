import { expect, it } from "vitest";
import { compareSources } from "../../../lib/core/entity.ts";
import { taskFailed } from "../../../lib/systems/crab/alerts/task-failed.ts";
import { TASKS } from "../../../lib/systems/crab/entities.ts";
import { crabLog, FAILED, HOUR, RESUBMITTED, RUNNING, SUBMITTED, statusText, TASK } from "../../support/crab.ts";
import { sourceOf } from "../../support/crab-read.ts";

/** The failures look alike and share one span of time, so nothing but the resubmission tells them apart. */
const STORY = [RUNNING, FAILED, FAILED, RESUBMITTED, FAILED];
const START = SUBMITTED + HOUR;

function permutations(values: number[]): number[][] {
  if (values.length === 0) return [[]];
  return values.flatMap((first, at) => permutations(values.toSpliced(at, 1)).map((rest) => [first, ...rest]));
}

it.each([
  ["versions of a log", (index) => crabLog(STORY.slice(0, index + 1), START, 60)],
  ["saved output", (index) => statusText(STORY[index])],
])("tells two failures for each of the 120 orders of five %s, each sent twice", async (_, contentOf) => {
  const uploads = STORY.map((_, index) => sourceOf("file", 0, contentOf(index), START + index * 60));
  for (const order of permutations([...STORY.keys()])) {
    let [sources, memory, told] = [[], null, 0];
    for (const [version, index] of [...order, ...order].entries()) {
      const upload = { ...structuredClone(uploads[index]), version };
      sources = TASKS.compact([...sources, upload].sort(compareSources));
      const [task] = TASKS.resolve(TASK, sources, null);
      const outcome = await taskFailed.check(task, { now: START, options: { notifyRecovery: false }, memory });
      memory = outcome.memory;
      told += outcome.notices.length;
    }
    expect(told, `order ${order}`).toBe(2);
  }
});
