import { expect, it, onTestFinished, vi } from "vitest";
import { openLogs } from "../../lib/index.ts";
import { daysToYesterday, movedExamples } from "../../scripts/examples.ts";
import { folderWith } from "../support/cli.ts";

const DAY = 86_400;

async function storyOn(date) {
  vi.setSystemTime(`${date}T09:00Z`);
  const now = Date.now() / 1000;
  const logs = await openLogs(folderWith(movedExamples(daysToYesterday(now))), { timezone: "UTC" });
  const { total, counts, caveats } = await logs.report({ from: now - 7 * DAY });
  return {
    total,
    counts,
    caveats: caveats.map(({ kind }) => kind),
    jobs: (await logs.jobs()).jobs.map(({ system, state, since }) => ({ system, state, age: now - since })),
    tasks: (await logs.tasks()).tasks.map(({ state, nextStep }) => [state, nextStep?.action]),
    workflows: (await logs.workflows()).workflows.map(({ status, outlook }) => [status, outlook]),
  };
}

it("the examples tell the same story of the last week on any date", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const story = await storyOn("2026-12-25");
  expect(new Set(story.jobs.map(({ system }) => system))).toEqual(new Set(["condor", "pbs", "slurm"]));
  expect(story.jobs.filter(({ age }) => age < 0 || age > 7 * DAY)).toEqual([]);
  expect(story.caveats).toEqual([]);
  expect(await storyOn("2028-03-02")).toEqual(story);
});
