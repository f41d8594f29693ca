import type { Attempt, Step } from "./attempts.ts";

export const toMilliseconds = (seconds: number): number => Math.round(seconds * 1000) / 1000;

function span(start: number | null | undefined, end: number | null | undefined): number | null {
  return start == null || end == null ? null : Math.max(0, end - start);
}

export const stepSeconds = (step: Step | null): number | null => span(step?.start, step?.done);

/** From submission to the job's last start, which is where its run time is counted from. */
export const queueSeconds = ({ submitted, main }: Pick<Attempt, "submitted" | "main">): number | null =>
  span(submitted, main?.start);

/** Null if no value is known. */
export function sumOf(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length === 0 ? null : toMilliseconds(known.reduce((sum, value) => sum + value, 0));
}
