import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** A job of a trace. `start` is null for one that was deleted in the queue, and `end` is then its deletion. */
export interface TraceJob {
  id: number;
  submit: number;
  start: number | null;
  end: number;
  cores: number;
  walltime: number | null;
  user: string;
  queue: string;
  exit: number;
  /** Names the batch after its first job. */
  batch: string;
}

export interface Trace {
  /** In the order of submission. */
  jobs: TraceJob[];
  /** Jobs submitted before this are history, and are not asked about. */
  scoreFrom: number;
}

/** Like jobs of one user are one batch while each follows the last within this many seconds. */
const BATCH_GAP = 60;
const CANCELLED = 5;
export const DELETED_EXIT = 271;

export function readPlainOrGzipped(path: string): Buffer {
  const bytes = readFileSync(path);
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
}

export function withBatches(unnamed: readonly Omit<TraceJob, "batch">[]): TraceJob[] {
  const latest = new Map<string, TraceJob>();
  return unnamed
    .toSorted((a, b) => a.submit - b.submit || a.id - b.id)
    .map((job) => {
      const like = [job.user, job.queue, job.cores, job.walltime].join();
      const before = latest.get(like);
      const named = { ...job, batch: before && job.submit - before.submit <= BATCH_GAP ? before.batch : `b${job.id}` };
      latest.set(like, named);
      return named;
    });
}

/** Reads the Standard Workload Format of the Parallel Workloads Archive. Jobs with no recorded wait are left out. */
export function readSwf(path: string): Trace {
  const text = readPlainOrGzipped(path).toString("latin1");
  const header = (name: string) => Number(new RegExp(`^;\\s*${name}:\\s*(\\d+)`, "m").exec(text)?.[1]);
  const zero = header("UnixStartTime") || Date.UTC(2000, 0, 1) / 1000;
  const unnamed = text.split("\n").flatMap((line, index) => {
    if (/^\s*(;|$)/.test(line)) return [];
    const fields = line.trim().split(/\s+/, 18).map(Number).map(Math.round);
    if (fields.length < 18 || fields.some(Number.isNaN)) throw new Error(`${path}:${index + 1}: not an SWF record`);
    const field = (number: number) => fields[number - 1] ?? -1;
    const [submit, wait, run, allocated, status] = [zero + field(2), field(3), field(4), field(5), field(11)];
    if (submit < zero || wait < 0) return [];
    const hasRun = run >= 0 && allocated !== 0 && !(status === CANCELLED && run === 0);
    return {
      id: field(1),
      submit,
      start: hasRun ? submit + wait : null,
      end: submit + wait + (hasRun ? run : 0),
      cores: field(8) > 0 ? field(8) : Math.max(1, allocated),
      walltime: field(9) > 0 ? field(9) : null,
      user: `u${Math.max(0, field(12))}`,
      queue: `q${Math.max(0, field(15))}`,
      exit: status === CANCELLED ? DELETED_EXIT : Number(status === 0),
    };
  });
  const jobs = withBatches(unnamed);
  const afterFirstFifth = jobs[Math.floor(jobs.length / 5)];
  if (!afterFirstFifth) throw new Error(`${path}: no job has a recorded wait`);
  return { jobs, scoreFrom: header("ScoreFrom") >= 0 ? zero + header("ScoreFrom") : afterFirstFifth.submit };
}

const two = (number: number) => String(Math.floor(number)).padStart(2, "0");
const clock = (seconds: number) => `${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;

function message(type: string, job: TraceJob, bareQ: boolean): string {
  const { user, batch, queue, submit, start, end, cores, walltime, exit } = job;
  if (type === "D") return `requestor=${user}@swf`;
  if (type === "Q" && bareQ) return `queue=${queue}`;
  return [
    `user=${user} jobname=${batch} queue=${queue} ctime=${submit} qtime=${submit} etime=${submit}`,
    type !== "Q" && `start=${start}`,
    `Resource_List.ncpus=${cores}`,
    walltime !== null && `Resource_List.walltime=${clock(walltime)}`,
    type === "E" && `end=${end} Exit_status=${exit} resources_used.walltime=${clock(end - (start ?? end))}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The lines of a PBS accounting log, stamped in UTC. With `bareQ`, Q records hold only the queue, as Torque's do. */
export function accountingLines(jobs: readonly TraceJob[], bareQ = false): string[] {
  const records = [
    ...jobs.map((job) => ({ time: job.submit, type: "Q", job })),
    ...jobs.flatMap((job) => (job.start === null ? [] : { time: job.start, type: "S", job })),
    ...jobs.map((job) => ({ time: job.end, type: job.start === null ? "D" : "E", job })),
  ];
  return records
    .sort((a, b) => a.time - b.time)
    .map(({ time, type, job }) => {
      const [year, month, day, hours] = new Date(time * 1000).toISOString().split(/[-T.]/);
      return `${month}/${day}/${year} ${hours};${type};${job.id}.swf;${message(type, job, bareQ)}\n`;
    });
}
