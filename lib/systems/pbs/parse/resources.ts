import { pooledBytes } from "./text.ts";
import { digitsEnd, find, type ValueReader, whole } from "./values.ts";

const STAR = 42;
const PLUS = 43;
const COMMA = 44;
const DASH = 45;
const SLASH = 47;
const COLON = 58;
const MAX_COUNT = 100_000_000;

/** The number after `key` at `at`, if that key is there. */
function numberAfter(bytes: Buffer, at: number, to: number, key: string): number | undefined {
  if (at + key.length > to) return undefined;
  for (let index = 0; index < key.length; index++) if (bytes[at + index] !== key.charCodeAt(index)) return undefined;
  return whole(bytes, at + key.length, digitsEnd(bytes, at + key.length, to));
}

/** `(n1:ncpus=4)+(n2:ncpus=4)`: the sum of the values of `key`. */
function vnodeSum(key: string): ValueReader<number> {
  return (bytes, from, to) => {
    let sum = 0;
    for (let at = from; at < to; at++) if (bytes[at] === COLON) sum += numberAfter(bytes, at + 1, to, key) ?? 0;
    return sum;
  };
}

/** `0-1,5,11` */
function slotCount(bytes: Buffer, from: number, to: number): number {
  let slots = 0;
  for (let at = from; at <= to; ) {
    const end = find(bytes, at, to, COMMA);
    const dash = find(bytes, at, end, DASH);
    const first = whole(bytes, at, dash) ?? 0;
    slots += Math.max(1, (whole(bytes, dash + 1, end) ?? first) - first + 1);
    at = end + 1;
  }
  return slots;
}

/** `n1/0*13+n2/0-1,5+n3` */
function hostSlots(bytes: Buffer, from: number, to: number): number {
  let cores = 0;
  for (let at = from; at < to; ) {
    const end = find(bytes, at, to, PLUS);
    const slash = find(bytes, at, end, SLASH);
    const star = find(bytes, slash, end, STAR);
    if (star < end) cores += whole(bytes, star + 1, end) ?? 0;
    else cores += slash < end ? slotCount(bytes, slash + 1, end) : 1;
    at = end + 1;
  }
  return cores;
}

/** `n1:ppn=2+3:ppn=4`: each chunk's count times its value of `key`. */
function chunkSum(key: string, byDefault: number): ValueReader<number> {
  return (bytes, from, to) => {
    let sum = 0;
    for (let at = from; at < to; ) {
      const end = find(bytes, at, to, PLUS);
      let each: number | undefined;
      for (let field = at; field < end && each === undefined; field = find(bytes, field, end, COLON) + 1) {
        each = numberAfter(bytes, field, end, key);
      }
      sum += (whole(bytes, at, find(bytes, at, end, COLON)) ?? 1) * (each ?? byDefault);
      at = end + 1;
    }
    return sum;
  };
}

/** `ncpus` is last, as Torque can say 1 for a 4-core job. */
const CORE_SOURCES = {
  exec_vnode: vnodeSum("ncpus="),
  exec_host: hostSlots,
  "Resource_List.select": chunkSum("ncpus=", 1),
  "Resource_List.nodes": chunkSum("ppn=", 1),
  "Resource_List.procs": whole,
  "Resource_List.ncpus": whole,
};
const GPU_SOURCES = {
  exec_vnode: vnodeSum("ngpus="),
  exec_gpus: hostSlots,
  "Resource_List.ngpus": whole,
  "Resource_List.select": chunkSum("ngpus=", 0),
  "Resource_List.nodes": chunkSum("gpus=", 0),
  "Resource_List.gpus": whole,
};
/** On a Cray, the other attributes may describe only the node that runs the job's script. */
const CRAY_SOURCES = { "Resource_List.mppwidth": whole };

export const RESOURCE_KEYS = Object.keys({ ...CORE_SOURCES, ...GPU_SOURCES, ...CRAY_SOURCES });

/** Reads the value of the key at that place in `RESOURCE_KEYS`, if it is there. */
type ResourceLookup = (read: ValueReader<number>, key: number) => number | undefined;

/** The first source to give a count above 0 decides. */
function firstCount(sources: Record<string, ValueReader<number>>): (lookUp: ResourceLookup) => number | undefined {
  const places = Object.entries(sources).map(([name, read]) => ({ key: RESOURCE_KEYS.indexOf(name), read }));
  return (lookUp) => {
    for (const { key, read } of places) {
      const count = lookUp(read, key);
      if (count && count <= MAX_COUNT) return count;
    }
    return undefined;
  };
}

const [ordinaryCores, crayCores] = [firstCount(CORE_SOURCES), firstCount(CRAY_SOURCES)];

export function coresOf(lookUp: ResourceLookup): number | undefined {
  return Math.max(ordinaryCores(lookUp) ?? 0, crayCores(lookUp) ?? 0) || undefined;
}

export const gpusOf = firstCount(GPU_SOURCES);

/** The first host of `exec_host`, which runs the job's script. */
export function firstMachine(bytes: Buffer, from: number, to: number): string | undefined {
  let end = from;
  while (end < to && bytes[end] !== SLASH && bytes[end] !== PLUS) end++;
  return pooledBytes(bytes, from, end);
}
