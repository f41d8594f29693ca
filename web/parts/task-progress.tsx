import { needsNewTask } from "../../lib/systems/crab/model/condition.ts";
import { jobsIn } from "../../lib/systems/crab/model/facts.ts";
import { stateWords } from "../../lib/systems/crab/model/headline.ts";
import type { ListedTask } from "../../lib/systems/crab/questions/tasks.ts";
import { figure, words } from "../format.ts";
import { Badge, Shares, toneOf } from "./blocks.tsx";

/** While CRAB has no job data, those of the last report that had some. */
export function jobsOf(task: ListedTask) {
  const [finished, failed, running] = [jobsIn(task, "finished"), jobsIn(task, "failed"), jobsIn(task, "running")];
  return task.lastKnown ?? { jobsTotal: task.jobsTotal, finished, failed, running };
}

export function TaskProgress({ task }: { task: ListedTask }) {
  const { jobsTotal, finished, failed, running } = jobsOf(task);
  if (!jobsTotal) return <>no jobs</>;
  return (
    <>
      <Shares
        whole={jobsTotal}
        of={[
          ["finished", finished, "good"],
          ["failed", failed, "bad"],
          ["running", running, "busy"],
        ]}
      />{" "}
      {figure(finished)} of {figure(jobsTotal)}
    </>
  );
}

/** Its state, and then each other reason that it needs its owner. */
export function TaskState({ task }: { task: ListedTask }) {
  const reasons = task.attention.filter((reason) => reason !== "failed");
  return (
    <>
      <Badge state={stateWords(task)} tone={task.failed ? "bad" : toneOf(task.status)} />
      {reasons.map((reason) => (
        <Badge key={reason} state={words(reason)} tone="lost" />
      ))}
    </>
  );
}

/** Null where resubmitting would mend nothing. */
export function daysToResubmit(task: ListedTask): number | null {
  return task.status === "CrabFinished" || needsNewTask(task) ? null : task.daysLeftToResubmit;
}
