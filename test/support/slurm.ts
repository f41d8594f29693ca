/** Invented Slurm records. An attempt's times are seconds after `T0`, and it is printed in any of the three formats. */
export const T0 = Date.UTC(2025, 2, 3, 8) / 1000;
export const SECRET = "not-a-real-secret";

export function attempt(id, changes = {}) {
  const times = { submit: 0, start: 60, end: 3660 };
  const job = { user: "ann", account: "astro", partition: "batch", name: "fit", cores: 4, gpus: 0, memory: 2048 };
  return { id: String(id), state: "COMPLETED", exit: "0:0", node: "n01", steps: [], ...times, ...job, ...changes };
}

export const pending = (id, changes = {}) => attempt(id, { state: "PENDING", start: null, end: null, ...changes });
export const running = (id, changes = {}) => attempt(id, { state: "RUNNING", end: null, ...changes });

const stamp = (time) => (time === null ? "Unknown" : new Date((T0 + time) * 1000).toISOString().slice(0, 19));
const wallOf = ({ start, end }) => (start === null || end === null ? 0 : end - start);
const rawOf = ({ id, raw }) =>
  raw ?? (/^\d+_\d/.test(id) ? 900_000 + Number(id.split("_")[1]) : Number.parseInt(id, 10));
const tresOf = ({ cores, gpus, memory }) => `cpu=${cores},${gpus ? `gres/gpu=${gpus},` : ""}mem=${memory}M,node=1`;

function clock(seconds) {
  const time = new Date(seconds * 1000).toISOString().slice(11, 19);
  return seconds < 86_400 ? time : `${Math.floor(seconds / 86_400)}-${time}`;
}

function valuesOf(job) {
  return {
    JobID: job.id,
    JobIDRaw: rawOf(job),
    Cluster: job.cluster ?? "demo",
    User: job.user,
    Group: job.group ?? "physics",
    Account: job.account,
    Partition: job.partition,
    State: job.state,
    Reason: job.reason ?? "None",
    ExitCode: job.exit,
    Submit: stamp(job.submit),
    Start: stamp(job.start),
    End: stamp(job.end),
    ElapsedRaw: job.elapsed ?? wallOf(job),
    Timelimit: clock(job.limit ?? 7200),
    AllocCPUS: job.cores,
    ReqTRES: tresOf(job),
    AllocTRES: job.start === null ? "" : tresOf(job),
    NodeList: job.start === null ? "None assigned" : job.node,
    TotalCPU: "00:00:00",
    MaxRSS: "",
    JobName: job.name,
    ...job.columns,
  };
}

export const COLUMNS = Object.keys(valuesOf(attempt(1)));

/** As `sacct -D -P` prints them. A step is `[name, CPU seconds, megabytes]`. */
export function table(attempts, columns = COLUMNS) {
  const rows = attempts.flatMap((job) => {
    const own = { SubmitLine: `sbatch --export=TOKEN=${SECRET} --wrap a | b\nc`, ...valuesOf(job) };
    const steps = job.steps.map(([name, cpu, memory]) => {
      const ids = { JobID: `${job.id}.${name}`, JobIDRaw: `${rawOf(job)}.${name}`, JobName: name };
      const blank = { User: "", Group: "", Partition: "", Reason: "", ReqTRES: "", Timelimit: "" };
      return { ...own, ...ids, ...blank, TotalCPU: clock(cpu), MaxRSS: `${memory * 1024}K` };
    });
    return [own, ...steps].map((row) => columns.map((name) => row[name]).join("|"));
  });
  return [columns.join("|"), ...rows, ""].join("\n");
}

/** As jobcomp/filetxt logs those that have ended. */
export function jobcomp(attempts) {
  const records = attempts
    .filter(({ start, end }) => start !== null && end !== null)
    .map((job) => {
      const [, array, task] = /^(\d+)_(\d+)$/.exec(job.id) ?? [];
      return (
        `JobId=${rawOf(job)} UserId=${job.user}(2001) GroupId=physics(3001) Name=${job.name} ` +
        `JobState=${job.state.replace("REQUEUED", "PENDING")} Partition=${job.partition} TimeLimit=120 ` +
        `StartTime=${stamp(job.start)} EndTime=${stamp(job.end)} NodeList=${job.node} NodeCnt=1 ProcCnt=${job.cores} ` +
        `WorkDir=/home/a ${SECRET} ReservationName= Tres=${tresOf(job)} Account=${job.account} QOS=normal WcKey= ` +
        `Cluster=demo SubmitTime=${stamp(job.submit)} ${array ? `ArrayJobId=${array} ArrayTaskId=${task} ` : ""}` +
        `DerivedExitCode=0:0 ExitCode=${job.exit} \n`
      );
    });
  return records.join("");
}

/** As `sacct --json` prints them from 23.11 on, or with `old` as 22.05 does. */
export function json(attempts, { old = false, indent = 2 } = {}) {
  const number = (value) => (old ? value : { set: value !== null, infinite: false, number: value ?? 0 });
  const epoch = (time) => (time === null ? 0 : T0 + time);
  const jobs = attempts.map((job) => {
    const [, array = 0, task, mask] = /^(\d+)_(?:(\d+)|\[(.*)\])$/.exec(job.id) ?? [];
    const [code, signal] = job.exit.split(":").map(Number);
    const counts = [["cpu", "", job.cores], ["mem", "", job.memory], ...(job.gpus ? [["gres", "gpu", job.gpus]] : [])];
    const tres = counts.map(([type, name, count]) => ({ type, name, count }));
    const times = { submission: epoch(job.submit), start: epoch(job.start), end: epoch(job.end) };
    return {
      ...{ job_id: rawOf(job), name: job.name, user: job.user, group: "physics", account: job.account },
      ...{ cluster: "demo", partition: job.partition, allocation_nodes: 1, nodes: valuesOf(job).NodeList },
      ...{ comment: { job: SECRET }, script: `echo "}{\\" ${SECRET}`, submit_line: SECRET },
      array: { job_id: Number(array), task: mask ?? "", task_id: number(task ? Number(task) : null) },
      state: { current: old ? job.state : [job.state], reason: job.reason ?? "None" },
      exit_code: old
        ? { return_code: 0, signal: { signal_id: signal } }
        : { return_code: number(code), signal: { id: number(signal || null) } },
      time: { ...times, elapsed: wallOf(job), limit: number(120) },
      tres: { requested: tres, allocated: job.start === null ? [] : tres },
      steps: job.steps.map(([name, seconds, memory]) => ({
        step: { id: old ? name : `${rawOf(job)}.${name}`, stdout: SECRET },
        time: { total: { seconds, microseconds: 0 } },
        tres: { requested: { max: [{ type: "mem", count: memory * 2 ** 20 }] } },
      })),
    };
  });
  return `${JSON.stringify({ jobs, meta: { slurm: { release: "23.11.5" }, command: ["sacct"] } }, null, indent)}\n`;
}

/** One of each kind of job. */
export const WORKLOAD = [
  attempt(1, {
    steps: [
      ["batch", 100, 50],
      ["0", 7100, 900],
    ],
  }),
  attempt(2, { state: "FAILED", exit: "3:0", gpus: 2, user: "bob", name: "a|b größe" }),
  attempt(3, { state: "REQUEUED", end: 660 }),
  attempt(3, { submit: 660, start: 900, end: 1500, node: "n[02-03]" }),
  attempt("4_0", { state: "TIMEOUT" }),
  pending("4_[1-5]", { reason: "JobArrayTaskLimit" }),
  running(5),
  pending(6, { reason: "JobHeldUser" }),
];
