import { expect, it } from "vitest";
import { listTasks } from "../../lib/systems/crab/questions/tasks.ts";
import { logged } from "../support/crab.ts";
import { pollingOf } from "../support/crab-polling.ts";
import { DAY, jobTable, mistakesIn, production, reportAt } from "../support/crab-production.ts";
import { NOW } from "../support/crab-read.ts";
import { read } from "../support/read.ts";

/** The shipped cron line's. `POLL_SECONDS=600` tries that of `--watch`, which takes three times as long. */
const INTERVAL = Number(process.env.POLL_SECONDS ?? 1800);

/** One task of each cause. `POLL_ALL=1` takes all 200, and over two minutes. */
function tasksToPoll(all) {
  return process.env.POLL_ALL
    ? all
    : all.filter((task, at) => all.findIndex(({ cause }) => cause === task.cause) === at);
}

it("polls a production for a week with under 2% of the disk that `--json` on every call takes, and misses no failure", async () => {
  const whole = production(7, NOW);
  const truth = { ...whole, tasks: tasksToPoll(whole.tasks) };
  const start = NOW - 5 * DAY;
  // Making each table anew would take most of the time, and only its size matters where it is not printed.
  const tables = new Map(truth.tasks.map((task) => [task, jobTable(task, start)]));
  const polling = pollingOf(truth.tasks, (task, { at, ...options }) => ({
    text: reportAt(task, at, options),
    table: tables.get(task),
  }));
  let rounds = 0;
  for (let at = start; at < start + 7 * DAY; at += INTERVAL, rounds++)
    expect((await polling.round(at)).said).toEqual([]);

  const sum = (amount) => truth.tasks.reduce((total, task) => total + amount(task), 0);
  const sizes = (name) => sum(({ request }) => polling.size(`${request}/${name}`));
  const everyCall =
    rounds * sum((task) => tables.get(task).length + logged(start, reportAt(task, start, { json: true })).length);
  const written = sizes("jobtrail.log") + sizes("crab-status.txt");
  if (process.env.POLL_ALL) console.log(`${written} bytes against ${everyCall}`);
  expect(sizes("crab.log")).toBe(0);
  expect(written).toBeLessThan(0.02 * everyCall);

  const paths = truth.tasks.flatMap(({ request }) => [`${request}/jobtrail.log`, `${request}/crab-status.txt`]);
  const files = paths.filter(polling.size).map((path) => ({
    path,
    content: polling.read(path).replaceAll(polling.root, "/work"),
    modified: polling.modified(path),
  }));
  const { dataset, host } = await read(files);
  const { tasks } = await listTasks(dataset, [host], NOW + 2 * DAY, { limit: 1000 });
  expect(mistakesIn(tasks, truth)).toEqual([]);
  const failing = truth.tasks.filter(({ jobs }) => jobs.some(({ error }) => error));
  expect(new Set(failing.map(({ cause }) => cause)).size).toBe(9);
  for (const { task, jobs } of failing) {
    const failedAt = Math.max(start, ...jobs.map(({ ends }) => ends));
    const { failed, statusSince } = tasks.find(({ taskName }) => taskName === task);
    expect([failed, statusSince - failedAt <= 2 * INTERVAL], task).toEqual([true, true]);
  }
}, 600_000);
