import { execute, hold, logText, seededRandom, submit, terminate } from "./condor-log.ts";
import { production, productionLogs } from "./crab-production.ts";
import { NOW } from "./dashboard-service.ts";
import { T0 as PBS_T0, pbsnodes, wholeJob } from "./pbs.ts";
import { startService } from "./service.ts";
import { attempt, pending, T0 as SLURM_T0, table } from "./slurm.ts";
import { inFolder, workflowFiles } from "./workflow.ts";

const [HOUR, DAY] = [3600, 86_400];
const times = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));

export const RAN = 750;
export const HELD = 296;
/** When the run of each job of the pool ended, and how. Both sites have a machine n04. */
export const RUNS = times(RAN, (job) => ({
  id: `${100 + Math.floor(job / 10)}.${job % 10}`,
  end: NOW - 35 * DAY + Math.floor((job * 34.5 * DAY) / RAN),
  site: job % 3 ? "Lakeside" : "Summit",
  machine: `n0${job % 5}`,
  exitCode: job % 7 === 0 ? 1 : 0,
}));

const ran = ({ id, end, exitCode, ...place }) => [
  submit(id, end - 2 * HOUR),
  execute(id, end - HOUR, place),
  terminate(id, end, { exitCode }),
];

function poolLog() {
  const held = times(HELD, (job) => {
    const cause =
      job < 3 ? { code: 13, reason: `Cannot read /data/in${job}.root` } : { code: 34, reason: "Out of memory" };
    return [submit(`900.${job}`, NOW - 2 * DAY), hold(`900.${job}`, NOW - DAY, cause)];
  });
  const reused = [
    ran({ id: "7.0", end: NOW - 20 * DAY, exitCode: 42, site: "Annex", machine: "a1" }),
    ran({ id: "7.0", end: NOW - 2 * DAY, exitCode: 0, site: "Annex", machine: "a1" }),
  ];
  return logText([...RUNS.map(ran), ...held, ...reused].flat().sort((a, b) => a.at - b.at));
}

const uuid = (number: number) => `0b6f6c1e-52a4-4c0d-9d4b-7a1f30c2e80${number}`;
export const WIDE = uuid(0);
const STDERR = `${times(200, (line) => `\x1b[32mstep ${line} is fine\x1b[0m\n`).join("")}\x1b[1;31mthe solver diverged\x1b[0m\n`;

/** One with 60 failed nodes of 105, and seven that run on with a failed node. */
function workflows() {
  const attemptsOf = (node: number) =>
    node === 0 ? [{ exitCode: 7 }, { exitCode: 9, error: STDERR }] : [{ exitCode: node < 60 ? 1 : 0 }];
  const nodes = times(105, (node) => ({ name: `fit_${String(node).padStart(3, "0")}`, attempts: attemptsOf(node) }));
  const few = [
    { name: "a", attempts: [{ exitCode: 1 }, { exitCode: 1 }] },
    { name: "b", attempts: [{}] },
    { name: "c", attempts: [{ end: "running" }] },
  ];
  const specs = [{ name: "wide", exit: 1, nodes }, ...times(7, (at) => ({ name: `sweep${at}`, nodes: few }))];
  return specs.flatMap((spec, at) => {
    const files = workflowFiles({ ...spec, uuid: uuid(at), start: NOW - DAY / 2, cluster: 8000 + 200 * at });
    const isKept = ([path]) => !path.includes("/") || path.includes("fit_000");
    return Object.entries(inFolder(spec.name, Object.fromEntries(Object.entries(files).filter(isKept))));
  });
}

function sacct() {
  const random = seededRandom(1);
  const jobs = times(120, (job) => {
    const submit = NOW - SLURM_T0 - 30 * DAY + job * 6 * HOUR - 6 * HOUR;
    const start = submit + Math.floor(random() * HOUR);
    const failure = job % 10 === 0 && { state: "FAILED", exit: "2:0" };
    const gpu = job % 4 === 0 && { gpus: 2, partition: "gpu", group: "vision", user: "bob" };
    return attempt(5000 + job, { submit, start, end: start + 3 * HOUR, limit: 4 * HOUR, ...failure, ...gpu });
  });
  return table([...jobs, pending(6000, { submit: NOW - SLURM_T0 - 600, reason: "Priority" })]);
}

function accounting() {
  const lines = times(31, (day) => wholeJob(`${day + 1}.pbs`, NOW - PBS_T0 - (30 - day) * DAY - HOUR).join(""));
  return [...lines.slice(0, 9), ...times(5, (at) => `damaged line ${at}\n${lines[9 + at]}`), ...lines.slice(14)].join(
    "",
  );
}

const node = (state: string) => ({ Mom: "mom", ntype: "PBS", state, pcpus: 8, "resources_available.ncpus": 8 });

export const TASKS = production(1, NOW).tasks.slice(0, 110);

/** By host and path. */
export function monthOfLogs() {
  return {
    pool: { "job.log": poolLog() },
    lxplus: productionLogs(TASKS, [NOW - 3 * DAY, NOW - 2 * DAY, NOW - DAY, NOW - HOUR]),
    dagman: Object.fromEntries(workflows()),
    slurm: { "sacct.txt": sacct() },
    pbs: {
      "accounting.log": accounting(),
      "pbsnodes.txt": pbsnodes.text({ n1: node("free"), n2: node("free"), n3: node("down") }),
    },
  };
}

export async function serveMonth() {
  const service = await startService({ now: () => NOW });
  for (const [host, files] of Object.entries(monthOfLogs())) {
    for (const [path, text] of Object.entries(files))
      await service.upload(host, path, text, { timezone: "UTC", mtime: NOW });
  }
  await service.caughtUp();
  return service;
}
