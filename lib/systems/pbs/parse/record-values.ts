import type { JobValues } from "../model/facts.ts";
import { type Key, Keys, scanAttributes } from "./attributes.ts";
import { coresOf, firstMachine, gpusOf, RESOURCE_KEYS } from "./resources.ts";
import { ownName, pooledBytes } from "./text.ts";
import { durationSeconds, epoch, epochOrZero, signed, sizeKb, type ValueReader } from "./values.ts";

const VALUE_KEYS = [
  "user",
  "group",
  "account",
  "project",
  "jobname",
  "queue",
  "ctime",
  "qtime",
  "start",
  "end",
  "Exit_status",
  "Resource_List.walltime",
  "Resource_List.mem",
  "resources_used.walltime",
  "resources_used.cput",
  "resources_used.mem",
  "resources_used.vmem",
] as const;

/** At most 32, as each has a bit in `found`. */
const KEYS = [...VALUE_KEYS, ...RESOURCE_KEYS];
const KEY = Object.fromEntries(VALUE_KEYS.map((key, index) => [key, index])) as Record<
  (typeof VALUE_KEYS)[number],
  number
>;
const EXEC_HOST = KEYS.indexOf("exec_host");
const DEFAULT_PROJECT = "_pbs_project_default";

const keys = new Keys(KEYS);
const starts = new Int32Array(KEYS.length);
const ends = new Int32Array(KEYS.length);
let found = 0;

function note({ index: key }: Key, from: number, to: number): void {
  if (key === -1 || (key <= KEY.group && found & (1 << key))) return;
  found |= 1 << key;
  starts[key] = from;
  ends[key] = to;
}

function value<T>(read: ValueReader<T>, bytes: Buffer, key: number): T | undefined {
  return found & (1 << key) ? read(bytes, starts[key] as number, ends[key] as number) : undefined;
}

// One function for each common type: a call that always has the same target is much the faster.
function name(bytes: Buffer, key: number): string | undefined {
  return found & (1 << key) ? pooledBytes(bytes, starts[key] as number, ends[key] as number) : undefined;
}

function time(bytes: Buffer, key: number): number | undefined {
  return found & (1 << key) ? epoch(bytes, starts[key] as number, ends[key] as number) : undefined;
}

function duration(bytes: Buffer, key: number): number | undefined {
  return found & (1 << key) ? durationSeconds(bytes, starts[key] as number, ends[key] as number) : undefined;
}

function size(bytes: Buffer, key: number): number | undefined {
  return found & (1 << key) ? sizeKb(bytes, starts[key] as number, ends[key] as number) : undefined;
}

/** Sites of PBS Pro charge either to an account or to a project, which then stands in for it. */
export function projectAccount(project: string | undefined): string | undefined {
  return project === DEFAULT_PROJECT ? undefined : project;
}

/** Sets the values that the message of a Q, S, R or E record holds. */
export function readValues(bytes: Buffer, from: number, to: number, into: JobValues): void {
  found = 0;
  scanAttributes(keys, bytes, from, to, note);
  into.user = name(bytes, KEY.user);
  into.group = name(bytes, KEY.group);
  into.account = name(bytes, KEY.account) ?? projectAccount(name(bytes, KEY.project));
  into.queue = name(bytes, KEY.queue);
  into.name = value(ownName, bytes, KEY.jobname);
  into.machine = value(firstMachine, bytes, EXEC_HOST);
  const resource = (read: ValueReader<number>, key: number) => value(read, bytes, VALUE_KEYS.length + key);
  into.cores = coresOf(resource);
  // Torque's Q and R records do not describe the job.
  into.gpus = gpusOf(resource) ?? (found & ~(1 << KEY.queue) ? 0 : undefined);
  into.ctime = time(bytes, KEY.ctime);
  into.qtime = time(bytes, KEY.qtime);
  into.start = value(epochOrZero, bytes, KEY.start);
  into.end = time(bytes, KEY.end);
  into.exit = value(signed, bytes, KEY.Exit_status);
  into.wall = duration(bytes, KEY["resources_used.walltime"]);
  into.cpu = duration(bytes, KEY["resources_used.cput"]);
  into.memoryKb = size(bytes, KEY["resources_used.mem"]);
  into.virtualKb = size(bytes, KEY["resources_used.vmem"]);
  into.wallAsked = duration(bytes, KEY["Resource_List.walltime"]);
  into.memoryAskedKb = size(bytes, KEY["Resource_List.mem"]);
}
