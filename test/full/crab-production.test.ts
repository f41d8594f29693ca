import { expect, it } from "vitest";
import { listTasks } from "../../lib/systems/crab/questions/tasks.ts";
import { finishedAt, mistakesIn, production, productionLogs } from "../support/crab-production.ts";
import { NOW } from "../support/crab-read.ts";
import { read } from "../support/read.ts";

it("sums 100 productions truly, and gives each failed task the command for its cause", async () => {
  const mistakes = [];
  for (let seed = 1; seed <= 100; seed++) {
    const truth = production(seed, NOW);
    const { dataset, host } = await read(productionLogs(truth.tasks, [NOW]));
    const { tasks, summary } = await listTasks(dataset, [host], NOW, { limit: 1000 });
    expect(summary.jobsTotal).toBe(truth.tasks.flatMap(({ jobs }) => jobs).length);
    expect(summary.jobsFinished).toBe(truth.tasks.reduce((sum, task) => sum + finishedAt(task, NOW), 0));
    mistakes.push(...mistakesIn(tasks, truth).map((mistake) => `seed ${seed}: ${mistake}`));
  }
  expect(mistakes).toEqual([]);
}, 300_000);
