import { CONDOR_JOBS } from "../../condor/entities.ts";
import { type FileText, TEXTS } from "../entities/text.ts";
import type { Lookups } from "../joins/lookups.ts";
import { taskFailed, type Wrapper } from "../model/job-files.ts";
import { endOf, TAIL_BYTES } from "../text.ts";
import type { Trouble, WorkflowAttempt, WorkflowTask } from "./answers.ts";
import { type AttemptFiles, tasksOf } from "./attempt.ts";
import { firstThatFit } from "./size.ts";

const FAILED_TASKS_SHOWN = 10;
const FAILED_TASKS_BYTES = 100_000;

export function textOf(
  lookups: Lookups,
  file: { path: string; hasText: boolean } | undefined,
): Promise<FileText | undefined> {
  return file?.hasText ? lookups.item(TEXTS, file.path) : Promise.resolve(undefined);
}

/** DAGMan's own errors start here. */
const DAGMAN_ERROR = -1001;

function ending(code: number | null | undefined): string {
  if (code === null || code === undefined) return "failed";
  if (code <= DAGMAN_ERROR) return `failed with DAGMan's error ${code}`;
  return code < 0 ? `was killed by signal ${-code}` : `failed with exit code ${code}`;
}

function taskEnding({ number, transformation, failure, signal, exitCode }: WorkflowTask): string {
  const how = failure ? `could not be started (error ${failure})` : ending(signal === null ? exitCode : -signal);
  return `Task ${number}${transformation ? ` (${transformation})` : ""} ${how}.`;
}

function causeText(attempt: WorkflowAttempt, cause: Trouble["cause"], holdReason: string | null): string {
  const after = (reason: string | null | undefined) =>
    reason ? `: ${reason.replaceAll("\n", " ").replace(/\.$/, "")}.` : ".";
  const wasHeld =
    attempt.events.findLast(({ state }) => ["JOB_HELD", "JOB_RELEASED"].includes(state))?.state === "JOB_HELD";
  const held = wasHeld ? `, while it was held${after(holdReason)}` : ".";
  switch (cause) {
    case "held":
      return `The job is held${after(holdReason)}`;
    case "pre-script":
      return `The PRE script ${ending(attempt.pre?.exitCode)}.`;
    case "submit":
      return `HTCondor refused the submission${after(attempt.events.findLast(({ reason }) => reason)?.reason)}`;
    case "job": {
      // Pegasus's monitor writes a signal as if it were an exit code.
      const code = attempt.main?.exitCode ?? null;
      return `The job ${ending(code !== null && attempt.tasks.some(({ signal }) => signal === code) ? -code : code)}.`;
    }
    case "post-script":
      return `The POST script ${ending(attempt.post?.exitCode)}.`;
    case "removed":
      return `The job was removed${held}`;
    case "workflow-ended":
      return `The workflow was removed or aborted before this attempt ended${held}`;
  }
}

function evidenceText(failed: readonly WorkflowTask[], wrapper: Wrapper | null | undefined): string | null {
  const [first] = failed;
  if (first) return `${taskEnding(first)}${failed.length > 1 ? ` ${failed.length} tasks failed in all.` : ""}`;
  if (!wrapper || wrapper.exitCode === 0) return null;
  return wrapper.exitCode === null ? "PegasusLite was cut short." : `PegasusLite ${ending(wrapper.exitCode)}.`;
}

/** `jobstate.log` gives no reason for a hold, but the job's own log does. */
async function holdReasonOf(
  { dataset, host }: Lookups,
  node: string,
  attempt: WorkflowAttempt,
): Promise<string | null> {
  const holds = attempt.events.filter(({ state }) => state === "JOB_HELD");
  const logged = holds.findLast(({ reason }) => reason)?.reason;
  if (logged || holds.length === 0 || !attempt.schedId) return logged ?? null;
  return (
    (await dataset.items(CONDOR_JOBS, host, attempt.schedId)).findLast(({ dagNode }) => dagNode === node)?.holdReason ??
    null
  );
}

export async function troubleOf(
  lookups: Lookups,
  { name, submitFile }: { name: string; submitFile: string | null },
  attempt: WorkflowAttempt,
  files: AttemptFiles,
): Promise<Trouble | null> {
  const cause = attempt.state === "Held" ? "held" : attempt.cause;
  if (cause === null) return null;
  const failed = tasksOf(files).filter(taskFailed);
  const [holdReason, stderr, stdout] = await Promise.all([
    holdReasonOf(lookups, name, attempt),
    textOf(lookups, files.error),
    failed.length > 0 ? textOf(lookups, files.output) : undefined,
  ]);
  const failedTasks = failed.slice(0, FAILED_TASKS_SHOWN).map((task) => {
    const { stdoutTail = "", stderrTail = "" } = stdout?.failedTasks.find((tails) => tails.task === task.number) ?? {};
    return { ...task, stdoutTail, stderrTail };
  });
  const { state, lastState, schedId, site, machine, stdoutFile, stderrFile } = attempt;
  return {
    node: name,
    attempt: attempt.number,
    cause,
    why: [causeText(attempt, cause, holdReason), evidenceText(failed, files.error?.wrapper)].filter(Boolean).join(" "),
    holdReason,
    state,
    lastState,
    schedId,
    site,
    machine,
    submitFile,
    stdoutFile,
    stderrFile,
    stderrTail: stderr ? endOf(stderr.captured.text, TAIL_BYTES).text : null,
    failedTasks: firstThatFit(failedTasks, FAILED_TASKS_BYTES),
  };
}
