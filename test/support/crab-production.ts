/** A made-up CRAB production whose faults, and so whose right commands, are known. */
import { dice as createDice } from "../simulation/random.ts";
import { HOUR, logged, logRecord, statusText } from "./crab.ts";

export const DAY = 24 * HOUR;
const SITES = [
  "T1_DE_KIT",
  "T1_US_FNAL",
  "T2_BE_IIHE",
  "T2_CH_CERN",
  "T2_DE_DESY",
  "T2_IT_Pisa",
  "T2_UK_London_IC",
  "T2_US_MIT",
  "T2_US_Purdue",
  "T2_FR_IPHC",
  "T2_ES_CIEMAT",
  "T2_IT_Bari",
];
const OWNERS = ["alice", "bob", "carol", "dave", "erin"];
const DATASETS = [
  "/TTto2L2Nu/Run3-v2/MINIAODSIM",
  "/DYto2L/Run3-v1/MINIAODSIM",
  "/Muon0/Run2024C-v1/MINIAOD",
  "/EGamma0/Run2024C-v1/MINIAOD",
];

/** How many tasks of 200 have each cause. A `glitch` is a few failures that are nobody's fault. */
const CAUSES = {
  finished: 95,
  running: 38,
  site: 14,
  glitch: 12,
  memory: 8,
  multicore: 6,
  walltime: 7,
  code: 6,
  quota: 5,
  stalled: 4,
  "too old": 3,
  expired: 2,
};

const memoryError = (used, requested) => [
  50660,
  `Job killed by HTCondor due to excessive memory use (${used} used vs. ${requested} requested) Will not retry it.`,
];
const NO_FILE = [8028, "FallbackFileOpenError"];

/** The error that a job at `site` ends with, or null. */
function errorOf(dice, cause, site, badSite, isFirst) {
  const some = (error, share = 0.12) => (isFirst || dice.chance(share) ? error : null);
  if (cause === "site") return site === badSite ? some(NO_FILE, 0.8) : dice.chance(0.005) ? NO_FILE : null;
  if (cause === "glitch" || cause === "too old" || cause === "expired") return some(NO_FILE, 0.04);
  if (cause === "memory") return some(memoryError(2612, 2000));
  if (cause === "multicore") return some(memoryError(8412, 8000));
  if (cause === "walltime") return some([50664, "Job killed by HTCondor due to excessive wall clock time"]);
  if (cause === "code") return [8001, "An exception of category 'LogicError' occurred"];
  return cause === "quota" ? some([60323, "User quota exceeded"], 0.5) : null;
}

export function production(seed: number, now: number) {
  const dice = createDice(seed);
  const badSite = dice.pick(SITES);
  const causes = dice.shuffled(Object.entries(CAUSES).flatMap(([cause, tasks]) => Array(tasks).fill(cause)));
  const tasks = causes.map((cause, index) => {
    const submitted = now - ({ "too old": 25, expired: 33 }[cause] ?? 5) * DAY - index * 60;
    const [owner, request] = [dice.pick(OWNERS), `crab_skim_${index}`];
    const id = new Date(submitted * 1000).toISOString().slice(2, 19).replace(/[-:]/g, "").replace("T", "_");
    const healthy = dice.shuffled(SITES.filter((site) => site !== badSite)).slice(0, dice.between(2, 6));
    const sites = cause === "site" ? [badSite, ...healthy] : healthy;
    const hours = dice.between(12, 110);
    const jobs = Array.from({ length: dice.between(40, 232) }, (_, job) => {
      const site = job === 0 ? sites[0] : dice.pick(sites);
      const isOpen = (cause === "running" || cause === "stalled") && job % 2 === 0;
      const lasts = cause === "running" ? 120 : cause === "stalled" ? 12 : hours;
      const ends = isOpen ? Number.MAX_SAFE_INTEGER : submitted + dice.between(HOUR, lasts * HOUR);
      return { site, ends, error: errorOf(dice, cause, site, badSite, job === 0) };
    });
    const dataset = dice.pick(DATASETS);
    return { cause, owner, request, dataset, submitted, jobs, task: `${id}:${owner}_${request}` };
  });
  return { badSite, tasks };
}

export const finishedAt = ({ jobs }, at: number) => jobs.filter(({ ends, error }) => ends <= at && !error).length;

const stateAt = ({ ends, error }, at: number) => (ends > at ? "running" : error ? "failed" : "finished");

/** What the client holds of a task's jobs, and prints for `--json`. A `brief` one is quicker to make and read. */
export function jobTable({ jobs, submitted }, at: number, brief = false) {
  const outcome = (job) => ({
    State: stateAt(job, at),
    SiteHistory: ["Unknown", job.site, job.site],
    ...(stateAt(job, at) === "failed" && { Error: [...job.error, {}] }),
  });
  const entry = (job, index) => ({
    Retries: 0,
    Restarts: 0,
    ResidentSetSize: [1680384],
    SubmitTimes: [submitted],
    StartTimes: [submitted + 600],
    EndTimes: job.ends > at ? [] : [job.ends],
    TotalUserCpuTimeHistory: [25197],
    TotalSysCpuTimeHistory: [34],
    WallDurations: [9, 181, 28883],
    JobIds: [`${8100000 + index}.0`],
    RecordedSite: true,
    ...outcome(job),
  });
  return JSON.stringify(
    Object.fromEntries(jobs.map((job, index) => [index + 1, brief ? outcome(job) : entry(job, index)])),
  );
}

/** What `crab status` prints at a time. */
export function reportAt(task, at: number, { json = false, brief = false, directory = `/work/${task.request}` } = {}) {
  const [jobs, errors] = [{}, {}];
  for (const job of task.jobs) {
    const state = stateAt(job, at);
    jobs[state] = (jobs[state] ?? 0) + 1;
    if (state === "failed") errors[job.error[0]] = (errors[job.error[0]] ?? 0) + 1;
  }
  const scheduler = jobs.running ? "RUNNING" : jobs.failed ? "FAILED" : "COMPLETED";
  const summary = [
    "",
    "Summary of run jobs:",
    " * Memory: 1412MB min, 1980MB max, 1795MB ave",
    " * Runtime: 1:41:07 min, 9:58:30 max, 5:12:44 ave",
    " * CPU eff: 58% min, 96% max, 87% ave",
    " * Waste: 96:20:15 (7% of total)",
  ];
  const below = [...summary, ...(json ? [jobTable(task, at, brief)] : [])];
  return statusText({ task: task.task, directory, scheduler, jobs, errors: jobs.failed ? errors : null, below });
}

export function submissionLog({ task, request, dataset, submitted }) {
  return [
    logRecord("DEBUG", submitted, "Executing command: 'submit'"),
    logRecord(
      "DEBUG",
      submitted,
      `self.config: from WMCore.Configuration import Configuration\nconfig.Data.inputDataset = '${dataset}'\n`,
    ),
    logRecord("INFO", submitted, "Success: Your task has been delivered to the prod CRAB3 server."),
    logRecord("INFO", submitted, `Task name: ${task}`),
    logRecord("INFO", submitted, `Project dir: ${request}`),
    logRecord("INFO", submitted, `Log file is /work/${request}/crab.log`),
  ].join("");
}

/** Each task's `crab.log`, with a report at each of `times`. The last has `--json` if any job fails. */
export function productionLogs(tasks, times: number[]) {
  const logOf = (task) => {
    const json = (at) => at === times.at(-1) && task.jobs.some(({ error }) => error);
    return submissionLog(task) + times.map((at) => logged(at, reportAt(task, at, { json: json(at) }))).join("");
  };
  return Object.fromEntries(tasks.map((task) => [`${task.request}/crab.log`, logOf(task)]));
}

/** The options that a task's resubmission must have; null where none must be suggested. */
function rightOptions(cause: string, badSite: string) {
  const options = {
    site: [`--siteblacklist=${badSite}`],
    glitch: [],
    memory: ["--maxmemory=3500"],
    multicore: ["--maxmemory=10000"],
    walltime: ["--maxjobruntime=1750"],
  };
  return options[cause] ?? null;
}

/** What is wrong in the answer of `tasks`, as sentences. */
export function mistakesIn(listed, { badSite, tasks }) {
  return tasks.flatMap(({ task, cause, request }) => {
    const { nextStep } = listed.find(({ taskName }) => taskName === task);
    const options = rightOptions(cause, badSite);
    const right = options && [`crab resubmit -d /work/${request}`, ...options].join(" ");
    const given = nextStep?.command.includes("resubmit") ? nextStep.command : null;
    return given === right ? [] : `${request} (${cause}) got ${given}, not ${right}`;
  });
}
