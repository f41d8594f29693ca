import { taskJobsQuestion, taskQuestion, tasksQuestion } from "../systems/crab/questions/index.ts";
import { nodesQuestion } from "../systems/pbs/questions/nodes.ts";
import {
  workflowChangesQuestion,
  workflowNodeQuestion,
  workflowNodesQuestion,
  workflowQuestion,
  workflowsQuestion,
  workflowTickQuestion,
} from "../systems/pegasus/questions/index.ts";
import { alertsQuestion } from "./alerts/alerts.ts";
import { changesQuestion, tickQuestion } from "./changes.ts";
import { diagnosisQuestion } from "./diagnosis/diagnose.ts";
import { digestQuestion } from "./digest/digest.ts";
import { distributionsQuestion } from "./distributions.ts";
import { exportJobsQuestion, exportRunsQuestion } from "./export.ts";
import { filesQuestion } from "./files.ts";
import { forecastQuestion } from "./forecast/forecast.ts";
import { hostsQuestion } from "./hosts.ts";
import { jobQuestion, jobsQuestion } from "./jobs.ts";
import { machineQuestion } from "./machine.ts";
import { metricsQuestion } from "./metrics.ts";
import { reportQuestion, reportSeriesQuestion } from "./report.ts";
import { usageQuestion } from "./usage/usage.ts";

/** A line here gives a question its route, and a method of that name in the library. */
export const QUESTIONS = {
  report: reportQuestion,
  reportSeries: reportSeriesQuestion,
  machine: machineQuestion,
  diagnosis: diagnosisQuestion,
  digest: digestQuestion,
  distributions: distributionsQuestion,
  forecast: forecastQuestion,
  metrics: metricsQuestion,
  jobs: jobsQuestion,
  job: jobQuestion,
  exportJobs: exportJobsQuestion,
  exportRuns: exportRunsQuestion,
  tasks: tasksQuestion,
  task: taskQuestion,
  taskJobs: taskJobsQuestion,
  alerts: alertsQuestion,
  changes: changesQuestion,
  tick: tickQuestion,
  files: filesQuestion,
  hosts: hostsQuestion,
  nodes: nodesQuestion,
  usage: usageQuestion,
  workflows: workflowsQuestion,
  workflow: workflowQuestion,
  workflowNodes: workflowNodesQuestion,
  workflowNode: workflowNodeQuestion,
  workflowChanges: workflowChangesQuestion,
  workflowTick: workflowTickQuestion,
};

export type Questions = typeof QUESTIONS;
