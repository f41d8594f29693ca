import type { Source } from "../../../core/entity.ts";
import { IMAGE_SIZE, JOB_AD } from "./codes.ts";
import type { CondorEvent } from "./events.ts";

const AD_FIELDS = [
  "site",
  "machine",
  "user",
  "group",
  "account",
  "name",
  "dagNode",
  "memoryRequestedMb",
  "cpusRequested",
  "gpusRequested",
] as const;

function supersedes(later: CondorEvent, earlier: CondorEvent): boolean {
  return (
    earlier.code === IMAGE_SIZE &&
    // Events of one second are told apart across files by their number, which must stay.
    earlier.at !== later.at &&
    (later.imageSizeKb !== undefined || earlier.imageSizeKb === undefined) &&
    (later.memoryUsedMb !== undefined || earlier.memoryUsedMb === undefined)
  );
}

function compactEvents(events: readonly CondorEvent[]): CondorEvent[] {
  const kept: CondorEvent[] = [];
  let lastAd: CondorEvent | undefined;
  for (const event of events) {
    if (event.code === JOB_AD) {
      const previous = lastAd;
      if (previous && AD_FIELDS.every((field) => event[field] === previous[field])) continue;
      lastAd = event;
    } else if (event.code === IMAGE_SIZE) {
      while (kept.length > 0 && supersedes(event, kept.at(-1) as CondorEvent)) kept.pop();
    } else {
      lastAd = undefined;
    }
    kept.push(event);
  }
  return kept;
}

/**
 * Between two changes of state, a 028 that repeats the one before says nothing, and only the last 006 counts. Without
 * them a job's facts do not grow while it runs. Files are merged in this form, whether or not they were stored in it.
 */
export function compact(sources: readonly Source<CondorEvent>[]): Source<CondorEvent>[] {
  return sources.map((source) => ({ ...source, facts: compactEvents(source.facts) }));
}
