import type { FileContext, Format, Reader, Redactor, Sink } from "../../../core/format.ts";
import type { Json } from "../../../util/json.ts";
import { rangeOfMask } from "../model/ids.ts";
import { JobList } from "./job-list.ts";
import { MAX_RECORD_BYTES } from "./lines.ts";
import { type Fields, Records } from "./record.ts";

/** The members of a job, and of a step, that are read. Only these leave the host. */
const JOB_KEYS = "job_id name user group account partition cluster nodes state time tres array het exit_code required";
const STEP_PATHS = { id: "step.id", memory: "tres.requested.max", cpu: "time.total" };
const MAX_MASK_DIGITS = 2 ** 20;

function parsed(job: Buffer): unknown {
  try {
    return JSON.parse(job.toString());
  } catch {
    return undefined;
  }
}

function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((outer, key) => (outer as Record<string, unknown> | null | undefined)?.[key], value);
}

const listAt = (value: unknown, path: string): unknown[] => [at(value, path) ?? []].flat();

/** From Slurm 23.02 many numbers are `{set, infinite, number}`, and from 23.11 a state is a list. */
function textAt(outer: unknown, path: string): string {
  const [value] = listAt(outer, path);
  const plain = at(value, "set") === true && !at(value, "infinite") ? at(value, "number") : value;
  return typeof plain === "string" || typeof plain === "number" ? Buffer.from(String(plain)).toString("latin1") : "";
}

function idOf(job: unknown): string {
  const [array, het] = [textAt(job, "array.job_id"), textAt(job, "het.job_id")];
  if (Number(het)) return `${het}+${textAt(job, "het.job_offset") || 0}`;
  if (!Number(array)) return textAt(job, "job_id");
  const [task, tasks] = [textAt(job, "array.task_id"), textAt(job, "array.task")];
  if (task && !tasks) return `${array}_${task}`;
  const range = /^0x[\da-f]+$/i.test(tasks) && tasks.length < MAX_MASK_DIGITS ? rangeOfMask(tasks) : tasks;
  const limit = Number(textAt(job, "array.limits.max.running.tasks"));
  return `${array}_[${range}${limit && !range.includes("%") ? `%${limit}` : ""}]`;
}

function resourcesAt(value: unknown, path: string): string {
  const items = listAt(value, path).map((item) => ["type", "name", "count"].map((key) => textAt(item, key)));
  return items.map(([type, name, count]) => `${type}${name && `/${name}`}=${count}`).join(",");
}

function secondsAt(value: unknown, path: string): string {
  return String(Number(textAt(value, `${path}.seconds`)) + Number(textAt(value, `${path}.microseconds`)) / 1e6);
}

function fieldsOf(job: unknown): Fields {
  const text = (path: string) => textAt(job, path);
  return {
    jobid: idOf(job),
    jobidraw: text("job_id"),
    jobname: text("name"),
    user: text("user"),
    group: text("group"),
    account: text("account"),
    partition: text("partition"),
    cluster: text("cluster"),
    nodelist: text("nodes"),
    state: text("state.current"),
    reason: text("state.reason"),
    exitcode: `${text("exit_code.return_code")}:${text("exit_code.signal.id") || text("exit_code.signal.signal_id")}`,
    submit: text("time.submission"),
    start: text("time.start"),
    end: text("time.end"),
    elapsedraw: text("time.elapsed"),
    timelimitraw: text("time.limit"),
    totalcpu: secondsAt(job, "time.total"),
    reqcpus: text("required.CPUs"),
    reqtres: resourcesAt(job, "tres.requested"),
    alloctres: resourcesAt(job, "tres.allocated"),
  };
}

const memoryOf = (step: unknown) => listAt(step, STEP_PATHS.memory).filter((item) => at(item, "type") === "mem");

function addJob(records: Records, job: unknown, offset: number): void {
  const fields = fieldsOf(job);
  records.add(fields, offset);
  for (const step of records.parent ? listAt(job, "steps") : []) {
    const name =
      /\w*$/.exec((textAt(step, STEP_PATHS.id) || textAt(step, "step.id.step_id")).slice(-40))?.[0] || "step";
    const measures = { maxrss: textAt(memoryOf(step)[0], "count"), totalcpu: secondsAt(step, STEP_PATHS.cpu) };
    records.add({ jobid: `${fields.jobid}.${name}`, state: fields.state, ...measures }, offset);
  }
}

function openJson(file: FileContext, sink: Sink, saved: Json): Reader {
  const records = new Records("sacct", file, sink);
  const list = new JobList(saved === true);
  const read = (bytes: Buffer, offset: number) => {
    for (const [job, fromEnd] of list.push(bytes.toString("latin1", list.held.length))) {
      addJob(records, parsed(job), offset + bytes.length - fromEnd);
    }
    return bytes.length - list.held.length;
  };
  return {
    read,
    save: () => list.isOpen,
    finish(rest, offset) {
      read(rest, offset);
      if (!list.isOpen) sink.empty?.();
      return !list.isOpen;
    },
  };
}

function allowed(job: unknown) {
  const steps = listAt(job, "steps").map((step) => ({
    step: { id: at(step, STEP_PATHS.id) },
    tres: { requested: { max: memoryOf(step) } },
    time: { total: at(step, STEP_PATHS.cpu) },
  }));
  return { ...Object.fromEntries(JOB_KEYS.split(" ").map((key) => [key, at(job, key)])), steps };
}

function jsonRedactor(): Redactor {
  const list = new JobList();
  let [start, comma, unscanned] = ['{"meta":{"slurm":{}},"jobs":[', "", ""];
  const flush = () => {
    let text = start;
    for (const [job] of list.push(unscanned)) {
      text += `${comma}\n${JSON.stringify(allowed(parsed(job)))}`;
      comma = ",";
    }
    start = unscanned = "";
    return Buffer.from(text).toString("latin1");
  };
  return {
    breaksAfter: "}",
    line(line) {
      unscanned += line;
      // Each push copies the job that is held, which has thousands of lines.
      return unscanned.length > Math.max(65_536, list.held.length) ? flush() : "";
    },
    end: () => flush() + (list.isOpen ? "" : "\n]}\n"),
  };
}

export const jsonFormat: Format = {
  name: "slurm-json",
  claim(head) {
    if (!/^\s*\{/.test(head.toString("latin1", 0, 64))) return null;
    const text = head.toString("latin1");
    return /"jobs"\s*:\s*\[/.test(text) && /"(allocation_nodes"\s*:|[sS]lurm"\s*:\s*\{)/.test(text) ? 0 : null;
  },
  whole: false,
  datedByFile: false,
  redact: jsonRedactor,
  maxHeldBytes: MAX_RECORD_BYTES,
  open: openJson,
};
