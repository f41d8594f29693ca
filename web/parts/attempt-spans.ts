import type { WorkflowAttempt } from "../../lib/systems/pegasus/questions/answers.ts";
import type { Tone } from "./blocks.tsx";
import type { Span } from "./timeline.tsx";

/** An attempt's scripts, its wait and its run. */
export function attemptSpans({ pre, main, post, submitted, state, since, outcome }: WorkflowAttempt): Span[] {
  const isOver = outcome !== null || state === "Removed";
  const stopped = isOver || state === "Held" ? since : null;
  const span = (what: string, tone: Tone, from?: number | null, to?: number | null): Span[] =>
    typeof from === "number" ? [{ what, tone, from, to: to ?? stopped }] : [];
  const [ran, tone]: [string, Tone] =
    outcome === null ? ["running", "busy"] : [outcome, outcome === "failed" ? "bad" : "good"];
  const spans = [
    ...span("script", "other", pre?.start, pre?.done),
    ...span("queued", "queued", submitted, main?.start ?? main?.done),
    ...span(ran, tone, main?.start, main?.done),
    ...span("script", "other", post?.start, post?.done),
  ];
  if (state === "Held") spans.push({ what: "held", tone: "lost", from: since, to: null });
  // A refused submission or a failed PRE script has no run to colour.
  if (outcome === "failed" && typeof main?.start !== "number") spans.push(...span(ran, tone, since, since));
  return spans;
}
