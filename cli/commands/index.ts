import type { Command } from "commander";

/** What a command's file exports: `define` adds the command's arguments, options, subcommands and action. */
interface CommandModule {
  define(command: Command): void;
}

type Entry = [name: string, summary: string, load: () => Promise<CommandModule>];

/** As `jobtrail --help` lists them. Only the command that runs is loaded. */
const GROUPS: Record<string, Entry[]> = {
  "What is wrong, and what to do": [
    ["report", "Good, failed and preempted work by site, and problem machines", () => import("../views/report.ts")],
    ["diagnose", "What is wrong, with evidence and advice", () => import("../views/diagnosis.ts")],
    ["digest", "What finished and broke in the last day, and what to run", () => import("../views/digest.ts")],
    ["alerts", "The alerts that were raised, and whether they arrived", () => import("../views/alerts.ts")],
  ],
  "Jobs and queues": [
    ["jobs", "List jobs with their states", () => import("../views/jobs.ts")],
    ["job", "One job's runs and state changes", () => import("../views/job.ts")],
    ["changes", "What entered and exited each state, tick by tick", () => import("../views/changes.ts")],
    ["diff", "Jobs that entered and exited each state between two logs", () => import("./diff.ts")],
    ["nodes", "PBS nodes, slots and queues now", () => import("../views/nodes.ts")],
  ],
  "CRAB tasks and workflows": [
    ["tasks", "CRAB tasks, those that need attention first", () => import("../views/tasks.ts")],
    ["task", "One CRAB task, with advice and the command to run next", () => import("../views/task.ts")],
    ["dismiss", "Set aside a CRAB task that was replaced", () => import("./dismiss.ts")],
    ["workflows", "List Pegasus and DAGMan workflows with their progress", () => import("../views/workflows.ts")],
    ["workflow", "One workflow's statistics, and why its nodes failed", () => import("../views/workflow.ts")],
  ],
  Accounting: [
    ["usage", "Core-hours and GPU-hours by user, group, account, queue or month", () => import("../views/usage.ts")],
    ["distributions", "Percentiles of queue wait and run time", () => import("../views/distributions.ts")],
    ["export", "Every job or run as Parquet, NDJSON or CSV", () => import("../views/export.ts")],
    ["forecast", "When a job will start, or a batch or task finish", () => import("../views/forecast.ts")],
    ["replay", "A queue as it stood at a past time", () => import("./replay.ts")],
    ["history", "The records of PBS accounting logs, by time", () => import("./history.ts")],
  ],
  "For scripts": [
    ["has-pending-jobs", "Exit 1 if a job in the logs is not over, else 0", () => import("./has-pending-jobs.ts")],
    ["job-failed", "Exit 0 if all jobs are over and none succeeded, else 1", () => import("./job-failed.ts")],
    ["parse", "Everything read from some files, as JSON", () => import("./parse.ts")],
  ],
  "Getting logs in": [
    ["sync", "Upload what is new in a folder of logs", () => import("./sync.ts")],
    ["files", "What became of each file", () => import("../views/files.ts")],
    ["hosts", "Each host's last upload, and whether the report has caught up", () => import("../views/hosts.ts")],
  ],
  "Running a service": [
    ["serve", "Run the whole service on this machine", () => import("./serve.ts")],
    ["host", "Add, list and rebuild the hosts of a service", () => import("./host.ts")],
    ["token", "Create, list and revoke API tokens", () => import("./token.ts")],
    ["key", "Create, list and revoke upload keys of jobtrail serve", () => import("./key.ts")],
    ["test-alert", "Send a test alert to each channel", () => import("./test-alert.ts")],
    ["doctor", "Check a service or a submit host, and say what is wrong", () => import("./doctor.ts")],
    ["redrive", "Queue again the uploads that ingest gave up on", () => import("./redrive.ts")],
  ],
};

export const COMMANDS = Object.entries(GROUPS).flatMap(([group, entries]) =>
  entries.map((entry) => [...entry, group] as const),
);
