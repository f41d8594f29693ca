import type { Notice } from "../../../core/alert.ts";
import type { HostRule } from "../../../core/alert-rule.ts";
import { groupBy, sumOf } from "../../../core/rows.ts";
import { count } from "../../../util/wording.ts";
import { isPastLifetime } from "../model/condition.ts";
import { type CatalogueEntry, catalogueOf } from "../questions/catalogue.ts";

/** A host that has uploaded nothing for this long has no new task to look for. */
const IDLE_SECONDS = 3600;

/** For each owner with unfinished tasks, when the oldest of those that were seen unfinished was submitted. */
type Memory = [owner: string, since: number][];

const isFinished = ({ status }: CatalogueEntry) => status === "CrabFinished";

function noticeOf(owner: string, tasks: readonly CatalogueEntry[]): Notice {
  const finished = tasks.filter(isFinished);
  const [others, flawed] = [tasks.length - finished.length, finished.filter(({ attention }) => attention.length > 0)];
  const jobs = sumOf(finished, (task) => task.finished);
  return {
    subject: owner,
    owner,
    title: "All CRAB tasks have finished",
    summary: `${count(finished.length, "task")} with ${count(jobs, "job")}${others > 0 ? `; ${others} more killed, dismissed or expired` : ""}`,
    details: flawed.length > 0 ? [`Publication failed or input was skipped in ${count(flawed.length, "task")}.`] : [],
  };
}

/** Once each time that the last of an owner's unfinished tasks is over. Of several hosts, the one with the last to finish tells. */
export const tasksFinished: HostRule<Record<string, never>, Memory> = {
  kind: "tasks-finished",
  onByDefault: true,
  options: {},
  watches: "hosts",
  async check(lastUpload, { dataset, host, now, memory }) {
    if (!memory && now - lastUpload > IDLE_SECONDS) return {};
    if (!memory && (await catalogueOf(dataset, [host], now)).entries.length === 0) return {};
    const { entries } = await catalogueOf(dataset, await dataset.hosts(), now);
    const isOpen = (task: CatalogueEntry) =>
      !isFinished(task) && !["killed", "dismissed"].includes(task.state) && !isPastLifetime(task, now);
    const [known, next, notices] = [new Map(memory), [] as Memory, [] as Notice[]];
    for (const tasks of groupBy(entries, ({ owner }) => owner ?? "")) {
      const [{ owner }, open] = [tasks[0], tasks.filter(isOpen)];
      if (owner === null) continue;
      const since = known.get(owner) ?? Number.POSITIVE_INFINITY;
      if (open.length > 0) {
        next.push([owner, Math.min(since, ...open.map(({ submitted }) => submitted ?? 0))]);
        continue;
      }
      const recent = tasks.filter(({ unchangedSince }) => unchangedSince >= since);
      const [last] = recent.filter(isFinished).sort((a, b) => b.unchangedSince - a.unchangedSince);
      if (last?.host === host) notices.push(noticeOf(owner, recent));
    }
    return { notices, memory: next.length > 0 ? next.sort() : null };
  },
};
