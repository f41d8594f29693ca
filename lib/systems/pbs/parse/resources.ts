import { pooledBytes } from "./text.ts";
import { digitsEnd, find, type ValueReader, whole } from "./values.ts";

const STAR = 42;
const PLUS = 43;
const COMMA = 44;
const DASH = 45;
const SLASH = 47;
const COLON = 58;
const MAX_CORES = 100_000_000;

/** The number after `key` at `at`, if that key is there. */
function numberAfter(bytes: Buffer, at: number, to: number, key: string): number | undefined {
  if (at + key.length > to) return undefined;
  for (let index = 0; index < key.length; index++) if (bytes[at + index] !== key.charCodeAt(index)) return undefined;
  return whole(bytes, at + key.length, digitsEnd(bytes, at + key.length, to));
}

/** `(n1:ncpus=4)+(n2:ncpus=4)` */
function vnodeCores(bytes: Buffer, from: number, to: number): number {
  let cores = 0;
  for (let at = from; at < to; at++) if (bytes[at] === COLON) cores += numberAfter(bytes, at + 1, to, "ncpus=") ?? 0;
  return cores;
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
function hostCores(bytes: Buffer, from: number, to: number): number {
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
function chunkCores(key: string): ValueReader<number> {
  return (bytes, from, to) => {
    let cores = 0;
    for (let at = from; at < to; ) {
      const end = find(bytes, at, to, PLUS);
      let each: number | undefined;
      for (let field = at; field < end && each === undefined; field = find(bytes, field, end, COLON) + 1) {
        each = numberAfter(bytes, field, end, key);
      }
      cores += (whole(bytes, at, find(bytes, at, end, COLON)) ?? 1) * (each ?? 1);
      at = end + 1;
    }
    return cores;
  };
}

/** The first to give any cores counts. `ncpus` is last, as Torque can say 1 for a 4-core job. */
export const CORE_SOURCES: readonly { key: string; read: ValueReader<number> }[] = [
  { key: "exec_vnode", read: vnodeCores },
  { key: "exec_host", read: hostCores },
  { key: "Resource_List.select", read: chunkCores("ncpus=") },
  { key: "Resource_List.nodes", read: chunkCores("ppn=") },
  { key: "Resource_List.procs", read: whole },
  { key: "Resource_List.ncpus", read: whole },
];

export function isCoreCount(cores: number | undefined): boolean {
  return cores !== undefined && cores > 0 && cores <= MAX_CORES;
}

/** The first host of `exec_host`, which runs the job's script. */
export function firstMachine(bytes: Buffer, from: number, to: number): string | undefined {
  let end = from;
  while (end < to && bytes[end] !== SLASH && bytes[end] !== PLUS) end++;
  return pooledBytes(bytes, from, end);
}
