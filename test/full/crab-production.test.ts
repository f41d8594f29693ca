import { expect, it } from "vitest";
import { listTasks } from "../../lib/systems/crab/questions/tasks.ts";
import { finishedAt, mistakesIn, production, reportAt } from "../support/crab-production.ts";
import { NOW } from "../support/crab-read.ts";
import { read } from "../support/read.ts";

it("sums 100 productions truly, and gives each failed task the command for its cause", async () => {
  const mistakes = [];
  for (let seed = 1; seed <= 100; seed++) {
    const truth = production(seed, NOW);
    const reports = truth.tasks.map((task) =>
      reportAt(task, NOW, { json: task.jobs.some(({ error }) => error), brief: true }),
    );
    const { dataset, host } = await read({ "status.txt": reports.join("") }, { modified: NOW, chunkBytes: 2 ** 22 });
    const { tasks, summary } = await listTasks(dataset, [host], NOW, { limit: 1000 });
    expect(summary.jobsTotal).toBe(truth.tasks.reduce((sum, { jobs }) => sum + jobs.length, 0));
    expect(summary.jobsFinished).toBe(truth.tasks.reduce((sum, task) => sum + finishedAt(task, NOW), 0));
    mistakes.push(...mistakesIn(tasks, truth).map((mistake) => `seed ${seed}: ${mistake}`));
  }
  expect(mistakes).toEqual([]);
}, 300_000);
