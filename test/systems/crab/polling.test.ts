import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { dismissalRecord } from "../../../lib/systems/crab/project-directory.ts";
import {
  crabLog,
  FAILED,
  FINISHED,
  HOUR,
  jobRows,
  KILLED,
  RUNNING,
  RUNNING_AGAIN,
  SUBMITTED,
  statusText,
  TASK,
} from "../../support/crab.ts";
import { pollingOf } from "../../support/crab-polling.ts";
import { detail } from "../../support/crab-read.ts";

const INTERVAL = 600;

/** One project, whose report is `state.report` or whose client prints `state.text`. */
function project(report: object, others = []) {
  const state = { report, text: null, at: SUBMITTED + HOUR, said: [], calls: [] };
  const polling = pollingOf([{ task: TASK, request: "crab_$&ttbar" }, ...others], ({ task }, { directory }) => ({
    text: state.text ?? statusText({ ...state.report, task, directory }),
  }));
  const directory = join(polling.root, "crab_$&ttbar");
  /** A letter for each round: `.` for no call, `s` for a status, `j` for one with `--json` too. */
  const rounds = async (count: number) => {
    let letters = "";
    for (let round = 0; round < count; round++, state.at += INTERVAL) {
      const { calls, said } = await polling.round(state.at);
      state.said.push(...said);
      state.calls.push(...calls);
      letters += calls.some(({ json }) => json) ? "j" : calls.length > 0 ? "s" : ".";
    }
    return letters;
  };
  const log = () => polling.read("crab_$&ttbar/jobtrail.log");
  return { state, polling, directory, rounds, log, task: (more = {}) => detail({ log: log(), ...more }, state.at) };
}

const publishing = (files) => ({ ...FINISHED, below: jobRows("Publication status:", files) });

it.each([
  ["finished", FINISHED, "s..........."],
  ["finished and published", publishing({ done: 100 }), "s..........."],
  ["finished and publishing", publishing({ done: 90, new: 10 }), "ss.s...s...."],
  ["killed", KILLED, "j..........."],
  ["purged", { scheduler: null, above: ["Files are purged from Grid scheduler after 40 days."] }, "s..........."],
  ["refused", { server: "SUBMITREFUSED", scheduler: null }, "s..........."],
  ["failed", FAILED, "js.s...s...."],
  ["running with no change", RUNNING, "ssss.s.s.s.s"],
])("polls a task that is %s", async (_, report, letters) => {
  const { rounds, state } = project(report);
  expect(await rounds(12)).toBe(letters);
  expect(state.said).toEqual([]);
});

it("leaves crab.log alone, names the real folder, and records an unchanged report only every three hours", async () => {
  const { rounds, log, task, polling, directory, state } = project(RUNNING, [{ task: `${TASK}2`, request: "b" }]);
  await rounds(1);
  const first = log();
  await rounds(16);
  expect(log()).toBe(first);
  await rounds(140);
  expect(log().match(/Task name:/g)).toHaveLength(9);
  expect(await task()).toMatchObject({ projectDirectory: directory, attention: ["stalled"] });
  expect(polling.size("crab_$&ttbar/crab.log")).toBe(0);
  expect(new Set(state.calls.map(({ cacheFile }) => cacheFile)).size).toBe(state.calls.length);
});

it("speeds up again after a resubmission, and fetches single jobs when the failures change", async () => {
  const { rounds, state, directory } = project(FAILED);
  expect(await rounds(40)).toBe("js.s...s.......s...............s........");
  appendFileSync(join(directory, "crab.log"), "Resubmit request sent to the server.\n");
  state.report = RUNNING_AGAIN;
  expect(await rounds(2)).toBe("ss");
  state.report = { jobs: { finished: 88, running: 11, failed: 1 }, errors: { 8028: 1 } };
  expect(await rounds(2)).toBe("js");
});

it("does not poll a dismissed task", async () => {
  const { rounds, directory, state } = project(RUNNING);
  await rounds(1);
  appendFileSync(join(directory, "jobtrail.log"), dismissalRecord(TASK, true, state.at));
  expect(await rounds(3)).toBe("...");
  appendFileSync(join(directory, "jobtrail.log"), dismissalRecord(TASK, false, state.at));
  expect(await rounds(1)).toBe("s");
});

it.each([
  ["CMSSW is missing. You must do cmsenv first\n", "setup"],
  ["Problems creating proxy.\nLog file is x\n", "proxy"],
  ["Segmentation fault\n", "client"],
])("takes the output %j for a failed poll", async (text, cause) => {
  const { rounds, state, task } = project(RUNNING, [{ task: `${TASK}2`, request: "b" }]);
  state.text = text;
  await rounds(1);
  expect(state.said).toEqual([`gave no report: ${text.split("\n")[0]} (and the same for 1 other project)`]);
  const earlier = { "crab.log": crabLog([RUNNING], SUBMITTED + 60) };
  expect(await task(earlier)).toMatchObject({ status: "InProgress", stale: { cause } });
  state.text = null;
  await rounds(1);
  expect((await task(earlier)).stale).toBeNull();
});

it("warns a day before the proxy expires, and not at every round", async () => {
  const { rounds, state, polling } = project(RUNNING);
  await rounds(1);
  polling.proxyHours = 20;
  await rounds(10);
  expect(state.said).toEqual([expect.stringContaining("the grid proxy expires in 20 hours")]);
});
