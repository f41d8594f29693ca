import { beginsLife, type CondorEvent, endsLife } from "./events.ts";

export function isOneLife(events: readonly CondorEvent[]): boolean {
  let submits = 0;
  for (const event of events) if (beginsLife(event.code)) submits++;
  return submits <= 1;
}

/**
 * Splits one file's events for an id into the jobs that have had that id, in file order. A submit starts a new job
 * only if the one before is over and has a submit of its own, and never if its time has been seen already.
 */
export function splitLives(events: readonly CondorEvent[]): (readonly CondorEvent[])[] {
  if (isOneLife(events)) return [events];
  const newLife = () => ({ events: [] as CondorEvent[], isSubmitted: false, isOver: false });
  let life = newLife();
  const lives = [life];
  const bySubmitTime = new Map<number, typeof life>();
  for (const event of events) {
    if (beginsLife(event.code)) {
      const known = bySubmitTime.get(event.at);
      if (known) {
        life = known;
      } else if (life.isSubmitted && life.isOver) {
        life = newLife();
        lives.push(life);
      }
      life.isSubmitted = true;
      bySubmitTime.set(event.at, life);
    }
    life.isOver ||= endsLife(event.code);
    life.events.push(event);
  }
  return lives.map((each) => each.events);
}
