import { DAY } from "../../util/time.ts";
import { count, utcTime } from "../../util/wording.ts";
import type { Scope } from "../dataset.ts";
import * as s from "../schema.ts";
import { type Batch, type Member, timeLeft } from "./estimate.ts";
import { type Range, rangeInWords } from "./range.ts";

/** The first three need a person, the most pressing first. `unknown` is too little to go by. */
export const OUTLOOKS = ["failed", "held", "stalled", "unknown", "under-way", "finished"] as const;
type Outlook = (typeof OUTLOOKS)[number];

export interface Finish {
  outlook: Outlook;
  /** Why there is no date, or what may keep it from finishing by then. */
  reason: string | null;
  /** Epoch seconds. Unless it is under way, this is a guess, and leaves out the jobs that need a person. */
  endsAt: Range | null;
}

/** Something that is made of jobs and can finish: a cluster, a workflow, a task. */
export interface Work extends Finish {
  host: string;
  name: string;
  user: string | null;
  jobs: { total: number; ended: number; failed: number };
}

/** What lists show of a `Finish`. */
export const LISTED_FINISH = s.object({
  outlook: s.oneOf(OUTLOOKS, "`failed`, `held` and `stalled` cannot finish without a person"),
  outlookReason: s.textOrNull("Why there is no date, or what may keep it from finishing by then"),
  finishAt: s.orNull(
    s.object({ p50: s.int(), p90: s.int() }),
    "When it will finish, in epoch seconds: the median, and a bound that is meant to hold nine times in ten",
  ),
});
type ListedFinish = s.Infer<typeof LISTED_FINISH>;

/** How a system that has no jobs of its own takes part in forecasts. */
export interface WorkSource {
  /** The parameter of `forecast` that names them. */
  noun: "task" | "workflow";
  /** Those that are named, or without `isNamed` all that are not over, as they stood at `scope.now`. */
  list(scope: Scope, isNamed?: (name: string) => boolean): Promise<Work[]>;
}

/** Work has stalled if nothing of it changes for this long, or for longer where its jobs may take longer. */
const STALL = { onceStarted: DAY, inQueue: 7 * DAY, timesLongestRun: 10 };

export const noDate = (outlook: Outlook, reason: string | null): Finish => ({ outlook, reason, endsAt: null });

export function heldJobs(held: number, noun: string, why: string | null): string {
  return `${count(held, noun)} ${held === 1 ? "is" : "are"} held${why ? `: ${why}` : ""}`;
}

/** Of a batch whose members go on by themselves, and of which nothing has been heard since `lastChange`. */
export function finishOf(batch: Batch, lastChange: number): Finish {
  const { at, members, walltime } = batch;
  if (members.every(({ ended }) => ended !== null)) return noDate("finished", null);
  const { p50, p90 } = timeLeft(batch);
  const endsAt = { p50: Math.floor(at) + p50, p90: Math.floor(at) + p90 };
  const hasStarted = members.some(({ started }) => started !== null);
  const runTime = ({ started, ended }: Member) => (started === null || ended === null ? -1 : ended - started);
  const longestRun = members.reduce((longest, member) => Math.max(longest, runTime(member)), -1);
  // Where jobs have a wall time, a scheduler ranks them, and may well keep them waiting for days.
  const mayBeSlow = longestRun < 0 || (walltime > 0 && members.some(({ started }) => started === null));
  const patience = Math.max(mayBeSlow ? STALL.inQueue : STALL.onceStarted, STALL.timesLongestRun * longestRun);
  if (at - lastChange > Math.max(patience, walltime * 1.1)) {
    return { outlook: "stalled", reason: `Nothing has changed since ${utcTime(lastChange)}`, endsAt };
  }
  if (longestRun >= 0 || (hasStarted && walltime > 0)) return { outlook: "under-way", reason: null, endsAt };
  const reason = `Too little history: none of its jobs has ${hasStarted ? "ended" : "started"}`;
  return { outlook: "unknown", reason, endsAt };
}

/** A date that was worked out at the last news is no forecast once it has passed. */
export function unlessOverdue(finish: Finish, now: number): Finish {
  if (!finish.endsAt || finish.endsAt.p50 >= now) return finish;
  if (finish.outlook !== "under-way") return { ...finish, endsAt: null };
  return noDate("unknown", `It was due at about ${utcTime(finish.endsAt.p50)}, and no newer report has been read`);
}

export function listedFinish({ outlook, reason, endsAt }: Finish): ListedFinish {
  return { outlook, outlookReason: reason, finishAt: outlook === "under-way" ? endsAt : null };
}

export function fromNow({ p50, p90 }: Range, now: number): Range {
  return { p50: Math.max(0, Math.round(p50 - now)), p90: Math.max(0, Math.round(p90 - now)) };
}

/** For a table's cell or a line of a message. Empty once it has finished. */
export function finishInWords({ outlook, finishAt }: ListedFinish, now = Date.now() / 1000): string {
  if (finishAt) return rangeInWords(fromNow(finishAt, now));
  return outlook === "finished" ? "" : outlook === "unknown" ? "cannot tell" : `no date: ${outlook}`;
}
