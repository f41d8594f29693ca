import { describe, expect, it } from "vitest";
import {
  crabLog,
  FAILED,
  FAILED_AGAIN,
  HOUR,
  logged,
  ownTask,
  RESUBMITTED,
  RUNNING,
  SUBMITTED,
  statusText,
} from "../support/crab.ts";
import { startAlerting } from "../support/crab-alerts.ts";

const STORY = [RUNNING, FAILED, FAILED, RESUBMITTED, FAILED_AGAIN];
const at = (index: number) => SUBMITTED + (index + 1) * HOUR;
const upTo = (index: number) => STORY.slice(0, index + 1);

/** The upload that brings each report of the story, for each way of keeping reports. */
const WAYS = {
  "a growing log": (index) => ["crab.log", crabLog(upTo(index))],
  "a log for each report": (index) => [`${index}/crab.log`, logged(at(index), statusText(STORY[index]))],
  "overwritten output": (index) => ["status.txt", statusText(STORY[index])],
  "output in a file each": (index) => [`${9 - index}.txt`, statusText(STORY[index])],
};

const summaries = async (service, query = "kind=task-failed") =>
  (await service.alerts(query)).map(({ summary }) => summary).sort();
const BOTH = ["12 of 100 jobs failed", "2 of 100 jobs failed"];

/** Each host plays the story in an order of its own, side by side. `tickAfter` picks the steps that end a tick. */
async function play(way, orders: number[][], tickAfter = (_step: number) => true) {
  const service = await startAlerting();
  for (let step = 0; orders.some((order) => step < order.length); step++) {
    for (const [host, order] of orders.entries()) {
      if (step >= order.length) continue;
      const [path, text] = way(order[step]);
      await service.upload(`h${host}`, path, ownTask(text, host), { mtime: at(order[step]) });
    }
    await (tickAfter(step) ? service.caughtUp() : service.ingested());
  }
  await service.caughtUp();
  for (const host of orders.keys()) {
    expect(await summaries(service, `kind=task-failed&host=h${host}`), `order ${orders[host]}`).toEqual(BOTH);
    expect((await service.get(`/v1/tasks?host=h${host}`)).tasks[0].jobCounts.failed).toBe(2);
  }
}

describe.each(Object.entries(WAYS))("running, failed, failed, resubmitted, failed, in %s", (_, way) => {
  it("gives two alerts in order, with repeats, and out of order", async () => {
    await play(way, [
      [0, 1, 2, 3, 4],
      [0, 1, 1, 0, 2, 3, 1, 4, 2, 4],
      [4, 3, 2, 1, 0],
      [2, 4, 0, 1, 3],
      [3, 1, 0, 4, 2],
    ]);
  });

  it("gives two alerts when one tick takes all but the first upload", async () => {
    await play(way, [[0, 1, 2, 3, 4]], (step) => step === 0);
  });
});

it.each(Object.keys(WAYS).slice(1))("gives two alerts when one tick takes every upload of %s", async (name) => {
  await play(WAYS[name], [[0, 1, 2, 3, 4]], () => false);
});

it("gives two alerts for output that is appended to, even if no upload ends on the resubmission", async () => {
  const appended = (index) => [
    "status.txt",
    upTo(index)
      .map((report) => statusText(report))
      .join(""),
  ];
  await play(appended, [
    [0, 1, 2, 3, 4, 4],
    [1, 2, 4],
  ]);
});

describe("an upload that is cut in the middle of a report", () => {
  const CUTS = ["server:\tSUBM", "Task URL", "scheduler:\tFAI", "Jobs status", "exit code 80"];
  const cutAt = (text: string, mark: string) => {
    const found = text.indexOf(mark, text.lastIndexOf("Task name:"));
    return found === -1 ? text : text.slice(0, found + mark.length);
  };

  it.each(["a growing log", "overwritten output"])("adds no alert and no recovery in %s", async (name) => {
    const service = await startAlerting();
    for (const index of STORY.keys()) {
      const [path, text] = WAYS[name](index);
      for (const whole of [false, true]) {
        for (const [host, mark] of CUTS.entries()) {
          await service.upload(`h${host}`, path, ownTask(whole ? text : cutAt(text, mark), host), { mtime: at(index) });
        }
        await service.caughtUp();
      }
      if (index === 2) expect(await service.alerts("kind=task-recovered")).toEqual([]);
    }
    for (const host of CUTS.keys()) expect(await summaries(service, `kind=task-failed&host=h${host}`)).toEqual(BOTH);
  });

  it("is told with what it has if the rest never comes", async () => {
    const service = await startAlerting();
    await service.put("crab.log", cutAt(crabLog([FAILED]), "scheduler:\tFAILED\n"));
    expect(await service.alerts()).toEqual([]);
    await service.pass(600);
    expect(await summaries(service)).toEqual(["failed"]);
  });
});
