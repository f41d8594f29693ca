import assert from "node:assert/strict";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { listTasks } from "../../lib/systems/crab/questions/tasks.ts";
import {
  FAILED,
  FAILED_AGAIN,
  FINISHED,
  HOUR,
  logged,
  RESUBMITTED,
  RUNNING,
  SUBMITTED,
  statusText,
  TASK,
} from "../support/crab.ts";
import { submissionLog } from "../support/crab-production.ts";
import { read } from "../support/read.ts";
import { growing } from "./growing.ts";

const DECADES = 40 * 365 * 24 * HOUR;

/** Some of a task's reports, each with its time. `aheadChance` of them come from a clock that is decades ahead. */
function reportsOf(dice, task, aheadChance) {
  const minute = dice.between(1, 3000);
  return [RUNNING, FAILED, RESUBMITTED, FAILED_AGAIN, FINISHED]
    .map((report, index) => ({
      at: SUBMITTED + (index + 1) * HOUR + minute + (dice.chance(aheadChance) ? DECADES : 0),
      text: statusText({ ...report, task }),
    }))
    .filter((_, index) => index === 0 || dice.chance(0.6));
}

function logAndSavedStatus(dice, savedTask, aheadChance) {
  const submission = submissionLog({ task: TASK, request: "crab_ttbar", dataset: "/A/B/AOD", submitted: SUBMITTED });
  const log =
    submission +
    reportsOf(dice, TASK, aheadChance)
      .map(({ at, text }) => logged(at, text))
      .join("");
  const saved = reportsOf(dice, savedTask, aheadChance).map(({ at, text }) => ({
    path: "other/status.txt",
    bytes: Buffer.from(text),
    modified: at,
  }));
  return [growing(dice, "crab_ttbar/crab.log", log), saved];
}

/** Every host that is told one of these reports the same task. */
export const CRAB_STORIES = {
  "a CRAB log and saved status": (dice) => logAndSavedStatus(dice, "250601_080000:alice_crab_other", 0),
  "a CRAB task under a clock far ahead": (dice) => logAndSavedStatus(dice, TASK, 0.3),
};

/** Throws unless the tasks of all hosts together are those of all their files, read as one folder. */
export async function checkTasksAcrossHosts(services, filesByHost: Map<string, object[]>) {
  const now = SUBMITTED + 24 * HOUR;
  const answer = async (dataset, hosts) => {
    const { tasks, summary, counts, exitCodes } = await listTasks(dataset, hosts, now);
    return { summary, counts, exitCodes, tasks: tasks.map(({ host: _host, path: _path, ...task }) => task) };
  };
  const files = [...filesByHost].flatMap(([host, own]) =>
    own.map((file) => ({ ...file, path: `${file.path}.${host}` })),
  );
  const { dataset, host } = await read(files);
  assert.deepEqual(await answer(storedDataset(services), [...filesByHost.keys()]), await answer(dataset, [host]));
}
