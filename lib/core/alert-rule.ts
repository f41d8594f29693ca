import type * as z from "zod";
import type { Json } from "../util/json.ts";
import type { Notice } from "./alert.ts";
import type { Dataset } from "./dataset.ts";
import type { EntityType } from "./entity.ts";

interface Situation<Options, Memory> {
  host: string;
  dataset: Dataset;
  now: number;
  options: Options;
  /** What this rule remembered last time of this subject or host; null at first. */
  memory: Memory | null;
}

/**
 * Notices and memory are stored in one write, and a check that loses a race or crashes is simply run again. So a rule
 * raises something once by noting in its memory that it has, and needs no ids of its own.
 */
export interface Outcome<Memory> {
  notices?: Notice[];
  /** Left out, the memory stays as it is. */
  memory?: Memory | null;
  /** A subject's rules run again at this time, even if it has not changed. A host's rule does not run before it. */
  wakeAt?: number;
}

interface RuleBase<Shape extends z.ZodRawShape> {
  /** Its name in the config file, and the kind of its alerts. */
  kind: string;
  /** Further kinds that its notices may name. */
  alsoRaises?: readonly string[];
  onByDefault: boolean;
  /** Its settings in the config file, each with a default. `enabled` is added. */
  options: Shape;
}

type OptionsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;
type Eventually<T> = T | Promise<T>;

/** Runs when a subject of its kind has changed, on the subject's newest item. */
export interface EntityRule<Shape extends z.ZodRawShape = z.ZodRawShape, Memory extends Json = Json, Item = unknown>
  extends RuleBase<Shape> {
  watches: EntityType<unknown, Item, unknown>;
  check(item: Item, situation: Situation<OptionsOf<Shape>, Memory>): Eventually<Outcome<Memory>>;
}

/** Runs for each host on every scheduled call, so one that reads much should set `wakeAt`. */
export interface HostRule<Shape extends z.ZodRawShape = z.ZodRawShape, Memory extends Json = Json>
  extends RuleBase<Shape> {
  watches: "hosts";
  check(lastUpload: number, situation: Situation<OptionsOf<Shape>, Memory>): Eventually<Outcome<Memory>>;
}

export type Rule = EntityRule | HostRule;
