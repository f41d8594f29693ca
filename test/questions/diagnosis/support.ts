import { diagnose } from "../../../lib/questions/diagnosis/diagnose.ts";
import { evict, execute, jobAd, logText, submit, T0, terminate } from "../../support/condor-log.ts";
import { record } from "../../support/pbs.ts";
import { read } from "../../support/read.ts";

export const HOUR = 3600;
export const DAY = 86_400;

/** The events of a job that waits a minute and runs once. With `evicted`, it then goes back to the queue. */
export function job(id, { at = T0, seconds = 1800, site, machine, user, name, evicted = false, ...end } = {}) {
  const submitted = submit(id, at);
  return [
    submitted,
    ...(user ? [jobAd(submitted, { Owner: user, JobBatchName: name })] : []),
    execute(id, at + 60, { site, machine }),
    (evicted ? evict : terminate)(id, at + 60 + seconds, end),
  ];
}

/** `count` jobs of one cluster, each with the options that `optionsOf` gives for its number. */
export function cluster(id, count, optionsOf) {
  return Array.from({ length: count }, (_, proc) => job(`${id}.${proc}`, optionsOf(proc))).flat();
}

export const FAILS_FAST = { exitCode: 1, seconds: 20 };

export const log = (...events) => logText(events.flat().sort((a, b) => a.at - b.at));

/** The accounting records of a PBS job. `at` counts from `T0`. */
export function pbsJob(id, { at = 0, wall = 1800, node = "n1", cores = 1, ...values } = {}) {
  const start = at + 60;
  const started = { user: "ann", queue: "batch", ctime: at, qtime: at, start, exec_host: `${node}/0*${cores}` };
  const { exit = 0, cpu = wall * cores, ...asked } = values;
  return [
    record(at, "Q", id, { queue: "batch" }),
    record(start, "S", id, { ...started, "Resource_List.ncpus": cores, ...asked }),
    record(start + wall, "E", id, {
      ...started,
      "Resource_List.ncpus": cores,
      ...asked,
      end: start + wall,
      exit,
      wall,
      cpu,
    }),
  ];
}

export const accounting = (jobs) => jobs.flat().sort().join("");

/** `files` is a log's text, or what `read` takes. By default the clock stands half a day after `T0`. */
export async function diagnosed(files, query = {}, clock = T0 + 12 * HOUR) {
  const { dataset, host } = await read(typeof files === "string" ? { "job.log": files } : files);
  return diagnose(dataset, [host], clock, query);
}

export async function findingsIn(files, kind, clock) {
  return (await diagnosed(files, { kind }, clock)).findings;
}

export const subjects = (findings) => findings.map(({ subject }) => subject);
