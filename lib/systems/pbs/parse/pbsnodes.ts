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
  // As a table cuts it.
  "wait-provisioni",
  "initializing",
  "mom-list-not-sent",
]);
const TAKEN = new Set(["job-exclusive", "job-busy", "resv-exclusive", "busy", "reserve"]);
const GPU_KEYS = ["resources_available.ngpus", "gpus", "ngpus", "ngpus f/t", "ngpus(f/t)"];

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

/** All of a node's slots, and those in use, which `pbsnodes -S` tells only with `-j`. */
function slotsOf(attributes: Attributes): [slots: number, used: number | undefined] {
  const count = (key: string) => fromText(whole, attributes.get(key));
  const freeAndTotal = /^(-?\d{1,9})\/(\d{1,9})$/.exec(
    attributes.get("ncpus f/t") ?? attributes.get("ncpus(f/t)") ?? "",
  );
  if (freeAndTotal) return [Number(freeAndTotal[2]), Number(freeAndTotal[2]) - Number(freeAndTotal[1])];
  if (attributes.has("ncpus")) return [count("ncpus") ?? 0, undefined];
  const jobs = itemsOf(attributes.get("jobs"));
  if (attributes.has("np")) return [count("np") ?? 0, distinctSlots(jobs)];
  const slots = count(attributes.has("resources_available.ncpus") ? "resources_available.ncpus" : "pcpus");
  return [slots ?? 0, count("resources_assigned.ncpus") ?? jobs.length];
}

function gpusOf(attributes: Attributes): number {
  const text = GPU_KEYS.map((key) => attributes.get(key)).find(Boolean);
  return fromText(whole, text?.split("/").at(-1)) ?? 0;
}

function nodeOf(name: string, state: string, attributes: Attributes): PbsNode {
  const words = itemsOf(state.toLowerCase());
  const up = !words.some((word) => NOT_UP.has(word));
  const isTaken = words.some((word) => TAKEN.has(word));
  const [slots, slotsUsed = isTaken ? slots : 0] = slotsOf(attributes);
  const comment = attributes.get("comment") ?? attributes.get("note");
  return {
    name: pooled(name) ?? name,
    state: pooled(state) ?? "",
    up,
    slots,
    slotsUsed,
    slotsFree: up && !isTaken ? Math.max(0, slots - slotsUsed) : 0,
    comment: comment === "--" ? null : (pooled(comment) ?? null),
  };
}

export const pbsnodesFormat = snapshotFormat("pbsnodes", "no-secrets", (_file, sink) => {
  const nodes = new Map<string, PbsNode>();
  let gpus = 0;
  let lacksUse = false;
  return {
    entry({ name, attributes }) {
      const state = attributes.get("state") ?? attributes.get("State");
      if (name === "" || state === undefined) return;
      const node = nodeOf(name, state, attributes);
      if (!nodes.has(node.name)) gpus += gpusOf(attributes);
      nodes.set(node.name, node);
      lacksUse ||= attributes.has("ncpus");
    },
    end(listing, at) {
      if (lacksUse) listing.lacks = "does not say how many slots are in use, so too many may seem free: add -j";
      // An answer with no nodes would be false: a server without any gives an error.
      if (nodes.size > 0)
        sink.fact(pbsNodes, NODES_ID, { at, complete: listing.complete, gpus, nodes: [...nodes.values()] });
    },
  };
});
