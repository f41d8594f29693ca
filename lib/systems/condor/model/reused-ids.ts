import { isEnd, isSubmit } from "./codes.ts";
import { type CondorEvent, mayBeSameSchedd, scheddMachine } from "./events.ts";

/** A schedd that repeats a submit event, as after a crash, does so within this long. */
const REPEAT_SECONDS = 6 * 3600;

export function isOneJob(events: readonly CondorEvent[]): boolean {
  let submits = 0;
  for (const event of events) if (isSubmit(event.code)) submits++;
  return submits <= 1;
}

function mayRepeat(first: CondorEvent, second: CondorEvent): boolean {
  return (
    Math.abs(second.at - first.at) <= REPEAT_SECONDS &&
    mayBeSameSchedd(scheddMachine(first.schedd), scheddMachine(second.schedd))
  );
}

/**
 * Splits one file's events for an id into the jobs that have had that id, in file order. A submit goes on with the
 * job before if that has none yet, or is unfinished and has one that this may repeat. One seen already resumes its job.
 */
export function splitByJob(events: readonly CondorEvent[]): (readonly CondorEvent[])[] {
  if (isOneJob(events)) return [events];
  const newJob = () => ({ events: [] as CondorEvent[], submit: undefined as CondorEvent | undefined, isOver: false });
  let job = newJob();
  const jobs = [job];
  const bySubmitTime = new Map<number, [schedd: string | undefined, typeof job]>();
  for (const event of events) {
    if (isSubmit(event.code)) {
      const [schedd, known] = bySubmitTime.get(event.at) ?? [];
      if (known && mayBeSameSchedd(schedd, event.schedd)) {
        job = known;
      } else if (job.submit && (known || job.isOver || !mayRepeat(job.submit, event))) {
        job = newJob();
        jobs.push(job);
      }
      job.submit ??= event;
      bySubmitTime.set(event.at, [event.schedd, job]);
    }
    job.isOver ||= isEnd(event.code);
    job.events.push(event);
  }
  return jobs.map((each) => each.events);
}
