import type { Rule } from "../../../core/alert-rule.ts";
import { taskFailed } from "../../../systems/crab/alerts/task-failed.ts";
import { taskDeadline, taskFailing, taskStale, taskStalled } from "../../../systems/crab/alerts/task-notices.ts";
import { tasksFinished } from "../../../systems/crab/alerts/tasks-finished.ts";
import { nodeDown } from "../../../systems/pbs/alerts.ts";
import { workflowFailed } from "../../../systems/pegasus/alerts.ts";
import { findings } from "./findings.ts";
import { hostSilent } from "./host-silent.ts";

export const RULES: readonly Rule[] = [
  // One rule to a line, so that a list that grows stays easy to merge.
  taskFailed,
  taskDeadline,
  taskStalled,
  taskFailing,
  taskStale,
  tasksFinished,
  hostSilent,
  findings,
  workflowFailed,
  nodeDown,
];
