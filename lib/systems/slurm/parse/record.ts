import type { FileContext, Sink } from "../../../core/format.ts";
import { decodeText } from "../../../parse/text.ts";
import { DAY } from "../../../util/time.ts";
import type { Attempt, JobFact } from "../model/facts.ts";
import { JOB_ID } from "../model/ids.ts";
import { slurmJobs } from "../model/job-type.ts";
import { timeOf } from "../model/merge.ts";
import { outcomeOf } from "../model/states.ts";
import { bytes, count, duration, firstNode, instant, MAX_SECONDS, resources } from "./values.ts";

/** The columns that are read, in lower case. JSON and jobcomp records are given the same names. */
export const READ_COLUMNS = [
  ...["jobid", "jobidraw", "cluster", "user", "group", "account", "partition", "jobname", "state", "reason"],
  ...["exitcode", "submit", "start", "end", "elapsedraw", "elapsed", "timelimit", "timelimitraw", "nodelist"],
  ...["alloccpus", "ncpus", "nnodes", "reqcpus", "reqmem", "reqtres", "alloctres", "totalcpu", "maxrss"],
  // As `squeue` names them.
  ...["submit_time", "start_time"],
] as const;

/** Values are Latin-1, one letter for each byte. A column that the file lacks is undefined, and an empty one is "". */
export type Fields = { [Name in (typeof READ_COLUMNS)[number]]?: string };

/** The row that the steps below it belong to. */
export type Parent = [id: string, time: number] | null;

const MAX_TEXT_BYTES = 512;
/** A longer list of tasks is cut as Slurm cuts it, since it is part of an id. */
const MAX_RANGE_LENGTH = 200;
const TEXTS_POOLED = 20_000;
const NO_NODES = ["None assigned", "(null)"];

const pool = new Map<string, string>();

/** One copy of each name, cut loose from its line, all of which V8 would otherwise keep alive. */
function pooled(text: string | undefined): string | undefined {
  if (!text) return undefined;
  const known = pool.get(text);
  if (known !== undefined) return known;
  if (pool.size >= TEXTS_POOLED) pool.clear();
  const copy = Buffer.from(text.slice(0, MAX_TEXT_BYTES), "latin1");
  const decoded = decodeText(copy);
  pool.set(copy.toString("latin1"), decoded);
  return decoded;
}

type ReadTime = (text: string | undefined, notBefore?: number) => number | undefined;

const isSet = (time: string | undefined) => /^[1-9]/.test(time ?? "");

const reasonOf = ({ reason }: Fields) => (reason === "None" ? undefined : pooled(reason));

/** Before Slurm 21.08, ReqMem is for each core or each node, as its last letter says. */
function memoryMb({ reqmem, nnodes }: Fields, ofJob: string | undefined, cpus = 1): number | undefined {
  const times = reqmem?.endsWith("c") ? cpus : reqmem?.endsWith("n") ? count(nnodes) || 1 : 1;
  const total = bytes(ofJob, "M") ?? (bytes(reqmem, "M") ?? 0) * times;
  return (total < 2 ** 56 && Math.round(total / 2 ** 20)) || undefined;
}

function attemptOf(type: Attempt["type"], fields: Fields, range: string | undefined, timeIn: ReadTime): Attempt {
  const state = pooled(fields.state?.split(" ", 1)[0]) ?? "";
  const outcome = outcomeOf(state);
  const submit = timeIn(fields.submit);
  const start = timeIn(fields.start, submit);
  const elapsed = duration(fields.elapsedraw) ?? duration(fields.elapsed);
  const isOver = outcome !== undefined || state === "RESIZING";
  const end = isOver ? timeIn(fields.end, (start ?? submit ?? 0) + (elapsed ?? 0)) : undefined;
  const wall = elapsed ?? (start && end && end - start <= MAX_SECONDS ? Math.max(0, end - start) : undefined);
  const { nodelist = "" } = fields;
  const neverStarted = (fields.start !== undefined && !isSet(fields.start)) || NO_NODES.includes(nodelist);
  const leftQueue = outcome === "removed" && !nodelist && !wall;
  const ran = state !== "PENDING" && range === undefined && !neverStarted && !leftQueue;
  const [requested, allocated] = [resources(fields.reqtres), resources(fields.alloctres)];
  const cores = allocated.cpus || count(fields.alloccpus) || count(fields.ncpus) || undefined;
  const cpusRequested = count(fields.reqcpus) || requested.cpus || undefined;
  const [code, signal] = fields.exitcode?.split(":") ?? [];
  return {
    type,
    state,
    ran,
    range: range && pooled(range.length > MAX_RANGE_LENGTH ? `${range.slice(0, MAX_RANGE_LENGTH)}...` : range),
    cluster: pooled(fields.cluster),
    user: pooled(fields.user),
    group: pooled(fields.group),
    account: pooled(fields.account),
    partition: pooled(fields.partition),
    name: pooled(fields.jobname),
    reason: outcome || ran ? undefined : reasonOf(fields),
    submit,
    start: ran ? start : undefined,
    end,
    wallSeconds: ran && isOver && wall !== undefined ? Math.round(wall) : undefined,
    limitSeconds: Math.round(duration(fields.timelimit) ?? 60 * (count(fields.timelimitraw) ?? 0)) || undefined,
    exitCode: count(code) || undefined,
    exitSignal: count(signal),
    machine: ran ? pooled(firstNode(nodelist)) : undefined,
    cores,
    gpus: allocated.gpus,
    cpusRequested,
    gpusRequested: requested.gpus,
    memoryRequestedMb: memoryMb(fields, requested.memory, cpusRequested ?? cores),
    cpuSeconds: (isOver && duration(fields.totalcpu)) || undefined,
  };
}

/** Turns the records of one file into facts. */
export class Records {
  constructor(
    private readonly type: Attempt["type"],
    private readonly file: FileContext,
    private readonly sink: Sink,
    public parent: Parent = null,
  ) {}

  skip(offset: number, message: string): void {
    this.parent = null;
    this.sink.problem({ offset, severity: "damage", code: "bad-record", message });
  }

  add(fields: Fields, offset: number): void {
    const [printed, array = "", task, range, step] = JOB_ID.exec(fields.jobid ?? fields.jobidraw ?? "") ?? [];
    if (printed === undefined || !fields.state) {
      this.skip(offset, "Skipped a record with no job id or state");
      return;
    }
    const own = step === undefined ? printed : printed.slice(0, -step.length - 1);
    const id = range === undefined ? Buffer.from(own).toString() : array;
    if (step !== undefined) this.addStep(id, step, fields);
    else if (fields.submit_time !== undefined) this.addWaiting(id, fields);
    else {
      this.parent = null;
      const attempt = attemptOf(this.type, fields, range, (text, notBefore) => this.timeIn(text, notBefore, offset));
      // While a task starts, the database briefly has a pending stub for it, under its raw id.
      const isStub = attempt.state === "PENDING" && isSet(fields.start);
      if (isStub || attempt.state === "REVOKED") return;
      this.parent = [id, timeOf(attempt)];
      this.emit(id, attempt);
      const hasLeftRange = task !== undefined || (range !== undefined && attempt.end !== undefined);
      if (hasLeftRange && fields.jobidraw === array)
        this.emit(array, { type: "task", task: "last", submit: attempt.submit });
      else if (task && !fields.jobidraw) this.emit(array, { type: "task", task: Number(task), submit: attempt.submit });
    }
  }

  private emit(id: string, fact: JobFact): void {
    this.sink.fact(slurmJobs, id, fact);
  }

  private timeIn(text: string | undefined, notBefore: number | undefined, offset: number): number | undefined {
    const time = isSet(text) ? instant(text, this.file.zone, notBefore) : undefined;
    if (time === undefined || (time <= this.file.latest && time >= (notBefore ?? time) - 366 * DAY)) return time;
    const message = `Left out the time ${text?.slice(0, 20)}, which does not exist, is still to come or is long before the job began`;
    this.sink.problem({ offset, severity: "notice", code: "implausible-time", message, caveat: "implausible-time" });
    return undefined;
  }

  private addStep(id: string, name: string, { maxrss, totalcpu }: Fields): void {
    const [memoryKb, cpuSeconds] = [Math.round((bytes(maxrss, "") ?? 0) / 1024), duration(totalcpu) ?? 0];
    if (this.parent?.[0] !== id || memoryKb + cpuSeconds === 0) return;
    this.emit(id, { type: "step", of: this.parent[1], name: pooled(name) ?? "", memoryKb, cpuSeconds });
  }

  private addWaiting(id: string, fields: Fields): void {
    const [submit, start] = [instant(fields.submit_time, this.file.zone), instant(fields.start_time, this.file.zone)];
    if (fields.state !== "PENDING" || submit === undefined || submit > this.file.latest) return;
    const estimatedStart = start !== undefined && start < submit + MAX_SECONDS ? start : undefined;
    this.emit(id, { type: "waiting", submit, reason: reasonOf(fields), estimatedStart });
  }
}
