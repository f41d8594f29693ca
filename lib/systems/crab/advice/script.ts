import { count } from "../../../util/wording.ts";
import type { NextStep, StepCause } from "./next-step.ts";

export const CAUSE_HEADINGS: Record<StepCause, string> = {
  site: "A site is at fault",
  memory: "Out of memory",
  runtime: "Past the time limit",
  transient: "No one cause stands out",
  publication: "Files were not published",
  "kill-failed": "The kill did not go through",
  storage: "The destination takes no output",
  code: "The task's own code or configuration is at fault",
  "not-started": "The task cannot go on",
  "too-late": "Too late to resubmit",
  stalled: "No progress",
  "no-report": "No fresh report",
};

/** A line break would end the comment, and the rest of a log's text would then be run. */
function comment(text: string): string {
  return `# ${text.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}`;
}

function linesOf(taskName: string, { evidence, advice, command, needsPerson }: NextStep): string[] {
  const reasons = [...evidence, advice].map((text) => comment(`  ${text}`));
  return ["", comment(taskName), ...reasons, needsPerson ? comment(`  ${command}`) : command];
}

/** A POSIX shell script of the tasks' next steps, grouped by cause. What needs a person is left as comments. */
export function scriptOf(tasks: readonly { taskName: string; nextStep: NextStep | null }[]): string {
  const steps = tasks.flatMap(({ taskName, nextStep }) => (nextStep ? { taskName, step: nextStep } : []));
  const manual = steps.filter(({ step }) => step.needsPerson).length;
  const sections = Object.entries(CAUSE_HEADINGS).flatMap(([cause, heading]) => {
    const group = steps.filter(({ step }) => step.cause === cause);
    if (group.length === 0) return [];
    const title = comment(`==== ${heading}: ${count(group.length, "task")} ====`);
    return ["", title, ...group.flatMap(({ taskName, step }) => linesOf(taskName, step))];
  });
  const head = `${count(steps.length - manual, "command")} to run after cmsenv. ${count(manual, "task")} left to you, as comments.`;
  return `${["#!/bin/sh", comment(head), ...sections].join("\n")}\n`;
}
