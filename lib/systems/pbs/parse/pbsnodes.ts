import { NODES_ID, type PbsNode, pbsNodes } from "../model/nodes.ts";
import { snapshotFormat } from "./listing/snapshot-format.ts";
import { pooled } from "./text.ts";
import { fromText, whole } from "./values.ts";

type Attributes = ReadonlyMap<string, string>;

const NOT_UP = new Set([
  "down",
  "offline",
  "offline_by_mom",
  "state-unknown",
  "stale",
  "unresolvable",
  "maintenance",
  "sleep",
  "provisioning",
  "wait-provisioning",
  "initializing",
  "mom-list-not-sent",
]);
const TAKEN = new Set(["job-exclusive", "job-busy", "resv-exclusive", "busy", "reserve"]);

function itemsOf(list = ""): string[] {
  return list
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Torque's `0-8,18-26/5.srv,27/6.srv`. */
function distinctSlots(jobs: readonly string[]): number {
  const ranges = jobs.flatMap((job): [number, number][] => {
    const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?(?:\/|$)/.exec(job) ?? [];
    return first === undefined ? [] : [[Number(first), Number(last)]];
  });
  let count = 0;
  let next = 0;
  for (const [first, last] of ranges.sort((a, b) => a[0] - b[0])) {
    count += Math.max(0, last + 1 - Math.max(first, next));
    next = Math.max(next, last + 1);
  }
  return count;
}

function nodeOf(name: string, state: string, attributes: Attributes): PbsNode {
  const words = itemsOf(state.toLowerCase());
  const jobs = itemsOf(attributes.get("jobs"));
  const up = !words.some((word) => NOT_UP.has(word));
  const slots =
    fromText(whole, attributes.get("np") ?? attributes.get("resources_available.ncpus") ?? attributes.get("pcpus")) ??
    0;
  const slotsUsed = attributes.has("np")
    ? distinctSlots(jobs)
    : (fromText(whole, attributes.get("resources_assigned.ncpus")) ?? jobs.length);
  return {
    name: pooled(name) ?? name,
    state: pooled(state) ?? "",
    up,
    slots,
    slotsUsed,
    slotsFree: up && !words.some((word) => TAKEN.has(word)) ? Math.max(0, slots - slotsUsed) : 0,
    comment: pooled(attributes.get("comment") ?? attributes.get("note")) ?? null,
  };
}

export const pbsnodesFormat = snapshotFormat("pbsnodes", (_file, sink) => {
  const nodes = new Map<string, PbsNode>();
  return {
    entry({ name, attributes }) {
      const state = attributes.get("state");
      if (name === "" || state === undefined) return;
      const node = nodeOf(name, state, attributes);
      nodes.set(node.name, node);
    },
    end: ({ complete }, at) => sink.fact(pbsNodes, NODES_ID, { at, complete, nodes: [...nodes.values()] }),
  };
});
