import type { JobState, RunOutcome } from "../../../core/job.ts";

const OUTCOMES = new Map<string, RunOutcome>([
  ["COMPLETED", "succeeded"],
  ["FAILED", "failed"],
  ["TIMEOUT", "failed"],
  ["OUT_OF_MEMORY", "failed"],
  ["CANCELLED", "removed"],
  ["DEADLINE", "removed"],
  ["PREEMPTED", "evicted"],
  ["NODE_FAIL", "evicted"],
  ["BOOT_FAIL", "evicted"],
  ["REQUEUED", "requeued"],
]);
const HELD = new Set(["REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD"]);
/** `squeue` also words it freely: "job requeued in held state", "launch failed requeued held". */
const HELD_REASON = /^JobHeld|requeued[ _](in[ _])?held/;
const RUNNING = new Set("RUNNING SUSPENDED RESIZING COMPLETING CONFIGURING STOPPED SIGNALING STAGE_OUT".split(" "));

/** Undefined for a state that does not end an attempt. */
export const outcomeOf = (state: string) => OUTCOMES.get(state);

export function jobStateOf(state: string, reason: string | undefined): JobState {
  const outcome = outcomeOf(state);
  if (outcome === "succeeded" || outcome === "failed") return "Completed";
  if (outcome === "removed" || outcome === "evicted") return "Removed";
  if (HELD.has(state) || (state === "PENDING" && HELD_REASON.test(reason ?? ""))) return "Held";
  return RUNNING.has(state) ? "Running" : "Idle";
}
