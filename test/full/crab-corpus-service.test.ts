import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tasksQuestion } from "../../lib/systems/crab/questions/index.ts";
import { startAlerting } from "../support/crab-alerts.ts";
import { asDeclared } from "../support/schemas.ts";

const CORPUS = "../shared/corpus/crab";

it.runIf(existsSync(CORPUS))("serves each corpus case as expected, and alerts on just the failed tasks", async () => {
  const cases = readdirSync(CORPUS)
    .filter((name) => existsSync(join(CORPUS, name, "expected.json")))
    .map((host) => ({ host, ...JSON.parse(readFileSync(join(CORPUS, host, "expected.json"), "utf8")) }));
  const service = await startAlerting();
  for (const share of [0.6, 1]) {
    for (const { host, files } of cases) {
      const bytes = readFileSync(join(CORPUS, host, files[0]));
      if (share === 1 || files[0] === "crab.log")
        await service.upload(host, files[0], bytes.subarray(0, bytes.length * share));
    }
    await service.ingested();
  }
  await service.caughtUp();

  const answer = await service.get("/v1/tasks");
  expect(asDeclared(tasksQuestion, answer)).toEqual(answer);
  const expected = cases.flatMap(({ host, tasks }) => tasks.map((task) => ({ host, ...task })));
  const byName = (a, b) => a.taskName.localeCompare(b.taskName);
  const queried = answer.tasks.filter((task) => task.queried);
  expect(answer.tasks.filter((task) => !task.queried).map(({ host }) => host)).toEqual(["no-report"]);
  expect(queried.sort(byName)).toMatchObject(expected.sort(byName));
  expect((await service.alerts("kind=task-failed")).map(({ subject }) => subject).sort()).toEqual(
    expected.flatMap(({ failed, taskName }) => (failed ? taskName : [])).sort(),
  );
});
