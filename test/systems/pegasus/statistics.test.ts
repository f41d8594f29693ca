import { describe, expect, it } from "vitest";
import { listWorkflowNodes } from "../../../lib/systems/pegasus/questions/detail.ts";
import { UUID, workflowFiles } from "../../support/workflow.ts";
import { readWorkflow } from "../../support/workflow-answers.ts";

const detailOf = async (nodes, query?) => (await readWorkflow(workflowFiles({ nodes, exit: 1 }))).detail(UUID, query);

describe("statistics", () => {
  const task = (transformation, seconds, exitCode = 0) => ({ transformation, seconds, exitCode });
  const nodes = [
    {
      name: "copy",
      transformation: "transfer",
      site: "local",
      submit: ["+pegasus_job_class = 2"],
      attempts: [{ seconds: 3.5 }],
    },
    {
      name: "fit",
      transformation: "fit",
      cores: 4,
      attempts: [{ seconds: 9.5, exitCode: 1, site: "grid" }, { seconds: 100 }],
    },
    { name: "lost", transformation: "fit", attempts: [{ end: "removed", seconds: 10 }] },
    {
      name: "merge",
      transformation: "cluster",
      attempts: [{ seconds: 8, tasks: [task("cut", 1), task("cut", 2), task("sum", 4, 2)] }],
    },
    { name: "plot" },
  ];

  it("count tasks and jobs by their last attempt, and time by cores over all attempts", async () => {
    const { statistics } = await detailOf(nodes);
    expect(statistics).toMatchObject({
      tasks: { succeeded: 3, failed: 2, incomplete: 1, total: 6, retries: 1, totalWithRetries: 6 },
      jobs: { succeeded: 2, failed: 2, incomplete: 1, total: 5, retries: 1, totalWithRetries: 5 },
      jobSeconds: 3.5 + 38 + 400 + 40 + 7,
      badputSeconds: 38 + 40 + 7,
      submitSideJobSeconds: 4 + 40 + 400 + 40 + 8,
      submitSideBadputSeconds: 40 + 40 + 8,
    });
  });

  it("part that time by each task's transformation, and by the site where it ran", async () => {
    const { transformations, sites } = (await detailOf(nodes)).statistics;
    const brief = (rows) =>
      rows.map((row) => [row.name, row.count, row.failed, row.retries, row.totalSeconds, row.badputSeconds]);
    expect(brief(transformations)).toEqual([
      ["fit", 3, 2, 1, 478, 78],
      ["sum", 1, 1, 0, 4, 4],
      ["transfer", 1, 0, 0, 3.5, 0],
      ["cut", 2, 0, 0, 3, 3],
    ]);
    expect(transformations[0]).toMatchObject({ minSeconds: 38, maxSeconds: 400, meanSeconds: 159.333 });
    expect(brief(sites)).toEqual([
      ["campus", 3, 2, 1, 447, 47],
      ["grid", 1, 1, 0, 38, 38],
      ["local", 1, 0, 0, 3.5, 0],
    ]);
  });

  it("give a clustered job's overhead, and the task that failed it", async () => {
    const { attempts, trouble } = (await detailOf(nodes)).nodes[3];
    expect(attempts).toMatchObject([{ taskSeconds: 7, cluster: { tasks: 3, durationSeconds: 8, overheadSeconds: 1 } }]);
    expect(trouble.why).toBe("The job failed with exit code 1. Task 3 (sum) failed with exit code 2.");
  });

  it("count in full the nodes and files that are too large for a list's rows", async () => {
    const many = (length, make) => Array.from({ length }, (_, index) => make(index));
    const { statistics } = await detailOf([
      { name: "retried", attempts: many(30, () => ({ seconds: 1, exitCode: 1 })) },
      { name: "wide", attempts: [{ tasks: many(70, () => task("cut", 1)) }] },
      ...many(60, (index) => ({ name: `n${index}`, attempts: [{ seconds: 1 }] })),
    ]);
    expect(statistics).toMatchObject({ jobSeconds: 160, badputSeconds: 30, tasks: { succeeded: 130 } });
  });
});

describe("pages of nodes", () => {
  it("stay small however much the nodes hold, and between them miss none", async () => {
    const attempts = [{ exitCode: 1, argv: ["x".repeat(16_000)], error: "e".repeat(3000) }];
    const names = Array.from({ length: 150 }, (_, index) => `n${1000 + index}`);
    const { reading, detail } = await readWorkflow(workflowFiles({ nodes: names.map((name) => ({ name, attempts })) }));
    const pages = [await detail()];
    while (pages.at(-1).next)
      pages.push(await listWorkflowNodes(reading.dataset, ["local"], UUID, { cursor: pages.at(-1).next, limit: 1000 }));
    expect(pages.length).toBeGreaterThan(2);
    expect(Math.max(...pages.map((page) => JSON.stringify(page).length))).toBeLessThan(2_500_000);
    expect(pages.flatMap(({ nodes }) => nodes.map(({ trouble }) => trouble.node))).toEqual(names);
  });

  it("can be filtered by state and by outcome", async () => {
    const nodes = [{ name: "a", attempts: [{}] }, { name: "b", attempts: [{ exitCode: 1 }] }, { name: "c" }];
    const names = async (query) => (await detailOf(nodes, query)).nodes.map(({ name }) => name);
    expect([await names({ state: "Completed" }), await names({ outcome: "failed" })]).toEqual([["a", "b"], ["b"]]);
  });
});
