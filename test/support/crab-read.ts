import { TASKS } from "../../lib/systems/crab/entities.ts";
import { crab } from "../../lib/systems/crab/index.ts";
import { logFormat, statusFormat } from "../../lib/systems/crab/parse/formats.ts";
import { findTask } from "../../lib/systems/crab/questions/task.ts";
import { listTasks } from "../../lib/systems/crab/questions/tasks.ts";
import { UTC } from "../../lib/util/zone.ts";
import { HOUR, SUBMITTED, TASK } from "./crab.ts";
import { read } from "./read.ts";

export const NOW = SUBMITTED + 48 * HOUR;

/** The `tasks` of `jobtrail parse` for one file. */
export async function parsed(content: string | Buffer, options = {}) {
  return (await crab.describe(await read({ "status.txt": content }, options))).tasks;
}

export async function listed(files, query = {}, now = NOW) {
  const { dataset, host } = await read(files, { modified: SUBMITTED + HOUR });
  return listTasks(dataset, [host], now, query);
}

export async function detail(files, now = NOW, name = TASK) {
  const { dataset, host } = await read(files, { modified: SUBMITTED + HOUR });
  return findTask(dataset, [host], now, name);
}

/** What one version of a file says of its one task. */
export function sourceOf(path: string, version: number, content: string, modified: number) {
  const facts = [];
  const sink = { fact: (kind, _, fact) => kind === TASKS && facts.push(fact), problem() {} };
  const format = content.startsWith("DEBUG") ? logFormat : statusFormat;
  format
    .open({ path, zone: UTC, modified, latest: Number.POSITIVE_INFINITY }, sink, null)
    .finish(Buffer.from(content), 0);
  return { path, version, facts };
}
