/** Writes what `crab status` prints, for made-up tasks. */

export const TASK = "250601_080000:alice_crab_ttbar";
export const SUBMITTED = Date.UTC(2025, 5, 1, 8) / 1000;
export const HOUR = 3600;

function directoryOf(task: string) {
  return `/home/alice/crab_projects/${task.slice(task.indexOf("crab_"))}`;
}

/** A task is the same on every host, so a story that stands by itself needs a task of its own. */
export function ownTask(text: string, name: string | number) {
  return text.replaceAll(TASK, `${TASK}_${name}`);
}

export function jobRows(label: string, jobs: Record<string, number>) {
  const total = Object.values(jobs).reduce((sum, count) => sum + count, 0);
  return Object.entries(jobs).map(([state, count], index) => {
    const share = `${((100 * count) / total).toFixed(1).padStart(5)}%`;
    const lead = index === 0 ? label.padEnd(32) : "\t\t\t\t";
    return `${lead}${state.padEnd(13)}\t\t${share} (${String(count).padStart(String(total).length)}/${total})`;
  });
}

function errorSummary(errors: Record<string, number>) {
  return [
    "",
    "Error Summary: (use crab status --verboseErrors for details about the errors)",
    ...Object.entries(errors).flatMap(([code, count]) => ["", ` ${count} jobs failed with exit code ${code}`]),
    "",
    "Have a look at https://twiki.example.org/JobExitCodes for a description of the exit codes.",
  ];
}

/** `above` goes before the scheduler's line and `below` after the errors. A null `scheduler` leaves its line out. */
export function statusText({
  task = TASK,
  directory = directoryOf(task),
  server = "SUBMITTED",
  scheduler = "RUNNING",
  jobs = null,
  errors = null,
  above = [],
  below = [],
  closed = true,
} = {}) {
  const lines = [
    ...(directory === null ? [] : [`CRAB project directory:\t\t${directory}`]),
    `Task name:\t\t\t${task}`,
    "Grid scheduler - Task Worker:\tcrab3@schedd7.example.org - crab-prod-tw01",
    `Status on the CRAB server:\t${server}`,
    `Task URL to use for HELP:\thttps://crab.example.org/task/${encodeURIComponent(task)}`,
    `Dashboard monitoring URL:\thttps://monit.example.org/d/tasks?orgId=11&var-task=${encodeURIComponent(task)}`,
    ...above,
    ...(scheduler === null ? [] : [`Status on the scheduler:\t${scheduler}`]),
    ...(jobs ? ["", ...jobRows("Jobs status:", jobs)] : []),
    ...(errors ? errorSummary(errors) : []),
    ...below,
    ...(closed && directory !== null ? [`Log file is ${directory}/crab.log`] : []),
  ];
  return `${lines.join("\n")}\n`;
}

export const RUNNING = { jobs: { finished: 40, running: 60 } };
export const FAILED = { scheduler: "FAILED", jobs: { failed: 12, finished: 88 }, errors: { 50664: 9, 8028: 3 } };
export const RESUBMITTED = { ...FAILED, server: "NEW on command RESUBMIT" };
export const RUNNING_AGAIN = { jobs: { finished: 88, running: 12 } };
export const FAILED_AGAIN = { scheduler: "FAILED", jobs: { failed: 2, finished: 98 }, errors: { 50664: 2 } };
export const FINISHED = { scheduler: "COMPLETED", jobs: { finished: 100 } };
export const KILLED = { server: "KILLED", scheduler: "FAILED", jobs: { failed: 60, finished: 40 } };

export function logRecord(level: string, at: number, text: string) {
  return `${level} ${new Date(at * 1000).toISOString().slice(0, -1).replace("T", " ")} UTC: \t ${text}\n`;
}

function commandStart(at: number) {
  return ["CRAB Client version: v3.250318", "Executing command: 'status'"].map((text) => logRecord("DEBUG", at, text));
}

/** One run of the client as `crab.log` holds it. What follows an empty line, or is indented, joins the record above. */
export function logged(at: number, text: string) {
  const lines = text.trimEnd().split("\n");
  const records = lines.map((line, index) =>
    /^\s/.test(line) || (line !== "" && lines[index - 1] === "") ? `${line}\n` : logRecord("INFO", at, line),
  );
  return [...commandStart(at), ...records].join("");
}

export function loggedProxyFailure(at: number) {
  const errors = ["Problems creating proxy.", "Caught ClientException exception\nTraceback (most recent call last):"];
  return [...commandStart(at), ...errors.map((text) => logRecord("ERROR", at, text))].join("");
}

/** A log with one report an hour, from an hour after submission. */
export function crabLog(reports: object[], start = SUBMITTED + HOUR, step = HOUR) {
  return reports.map((report, index) => logged(start + index * step, statusText(report))).join("");
}
