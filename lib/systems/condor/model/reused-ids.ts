import { isEnd, isSubmit } from "./codes.ts";
import type { CondorEvent } from "./events.ts";

export function isOneJob(events: readonly CondorEvent[]): boolean {
  let submits = 0;
  for (const event of events) if (isSubmit(event.code)) submits++;
  return submits <= 1;
}

/**
 * Splits one file's events for an id into the jobs that have had that id, in file order. A submit starts a new job
 * only if the one before is over and has a submit of its own, and never if its time has been seen already.
 */
export function splitByJob(events: readonly CondorEvent[]): (readonly CondorEvent[])[] {
  if (isOneJob(events)) return [events];
  const newJob = () => ({ events: [] as CondorEvent[], isSubmitted: false, isOver: false });
  let job = newJob();
  const jobs = [job];
  const bySubmitTime = new Map<number, typeof job>();
  for (const event of events) {
    if (isSubmit(event.code)) {
      const known = bySubmitTime.get(event.at);
      if (known) {
        job = known;
      } else if (job.isSubmitted && job.isOver) {
        job = newJob();
        jobs.push(job);
      }
      job.isSubmitted = true;
      bySubmitTime.set(event.at, job);
    }
    job.isOver ||= isEnd(event.code);
    job.events.push(event);
  }
  return jobs.map((each) => each.events);
}
