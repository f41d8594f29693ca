import type { PollingRound } from "../../../core/system.ts";
import type { Json } from "../../../util/json.ts";
import { DAY, HOUR } from "../../../util/time.ts";
import { FIRST_POLL_DAYS, type Span } from "../model/polls.ts";
import { type Listed, SACCT_HEADER, SQUEUE_HEADER, sacct, squeue } from "./commands.ts";
import { appendPoll, lastPolled } from "./daily-files.ts";
import { sacctCall } from "./sacct-call.ts";

/** Records reach the database late, so each poll asks again about this much of the time before it. */
const OVERLAP_SECONDS = HOUR;
/**
 * A longer pause is asked about once more, a while later. It may have been an outage of the database, whose backlog
 * takes time to arrive, or a clock that was wrongly set forward.
 */
const MAX_PAUSE_SECONDS = 2 * HOUR;
const RECHECK_AFTER_SECONDS = HOUR / 2;
const MIN_WINDOW_SECONDS = 600;
const IDS_PER_CALL = 500;

/** The daily files say how far polling has got. Losing these only means that some rows are written again. */
type Notes = {
  /** The end of the poll that they go with. */
  to: number | null;
  /** Of the rows that it saw. */
  digests: string[];
  /** The ids that it saw and that were not over. */
  open: string[];
  /** How much to ask for at once: less after a failure, as a day may be too much for the database. */
  windowSeconds: number;
  /** Those that are still to be asked about again. */
  pauses: Span[];
};

const NO_NOTES: Notes = { to: null, digests: [], open: [], windowSeconds: DAY, pauses: [] };

function notesOf(saved: Json): Notes {
  const notes = { ...NO_NOTES, ...(saved as Partial<Notes> | null) };
  const isWhole = [notes.digests, notes.open, notes.pauses].every(Array.isArray);
  return isWhole && notes.windowSeconds >= MIN_WINDOW_SECONDS ? notes : NO_NOTES;
}

/**
 * The jobs of a time window. sacct leaves out those that were not eligible in it (held, dependent, deferred), so the
 * cancelled ones are asked for by state, and the `open` ones by id.
 */
async function jobsOf(round: PollingRound, span: Span, open: readonly string[]): Promise<Listed[] | null> {
  const eligible = await sacct(round, span);
  const cancelled = eligible && (await sacct(round, span, ["-s", "CANCELLED,DEADLINE"]));
  if (!eligible || !cancelled) return null;
  let jobs = eligible.concat(cancelled);
  const listed = new Set(jobs.map(({ id }) => id));
  const missing = open.filter((id) => !listed.has(id)).flatMap((id) => /^\d+(_\d+)?/.exec(id)?.[0] ?? []);
  const ids = [...new Set(missing)];
  for (let at = 0; at < ids.length; at += IDS_PER_CALL) {
    const more = await sacct(round, [span[0] - DAY, span[1]], ["-j", ids.slice(at, at + IDS_PER_CALL).join()]);
    if (!more) return null;
    jobs = jobs.concat(more);
  }
  return [...new Map(jobs.map((job) => [job.digest, job])).values()];
}

const isDue = ([, end]: Span, now: number) => Math.abs(now - end) >= RECHECK_AFTER_SECONDS;

/** Where this poll starts, and the notes that hold even if it fails. */
function plan(polledTo: number | null, notes: Notes, now: number): [from: number, notes: Notes] {
  if (polledTo === null) return [now - FIRST_POLL_DAYS * DAY, { ...NO_NOTES, windowSeconds: notes.windowSeconds }];
  // Otherwise the notes were lost, the last run was killed or the clock has been set back.
  const isInStep = notes.to === polledTo;
  const resumeAt = isInStep ? polledTo - OVERLAP_SECONDS : Math.min(polledTo, notes.to ?? polledTo) - DAY;
  const from = Math.min(resumeAt, ...notes.pauses.filter((pause) => isDue(pause, now)).map(([start]) => start));
  const pauses =
    now - polledTo > MAX_PAUSE_SECONDS
      ? notes.pauses.filter(([start]) => start !== resumeAt).concat([[resumeAt, now]])
      : notes.pauses;
  return [from, { ...notes, to: polledTo, digests: isInStep ? notes.digests : [], pauses }];
}

/** Appends to the daily files each row that has changed since the last poll. A failure leaves its time to the next. */
export async function poll(round: PollingRound, saved: Json): Promise<Notes> {
  const now = Math.floor(round.now());
  let [from, notes] = plan(lastPolled(round.root, now), notesOf(saved), now);
  // Rows that are left out as known are in earlier polls, so the overlap with those is not claimed as covered.
  let coveredTo = notes.to ?? from;

  while (from < now) {
    const to = Math.min(now, from + notes.windowSeconds);
    const waiting = to === now ? await squeue(round) : [];
    const jobs = await jobsOf(round, [from, to], to === now ? [...notes.open, ...waiting.map(({ id }) => id)] : []);
    if (!jobs) return { ...notes, windowSeconds: Math.max(MIN_WINDOW_SECONDS, Math.floor(notes.windowSeconds / 2)) };

    const known = new Set(notes.digests);
    const changed = (rows: Listed[]) => rows.map(({ digest, text }) => (known.has(digest) ? "" : text)).join("");
    const [ofSacct, ofSqueue] = [changed(jobs), changed(waiting)];
    // An hourly line shows that polling goes on while nothing happens.
    if (ofSacct || ofSqueue || (to === now && now - (notes.to ?? 0) >= HOUR)) {
      try {
        appendPoll(
          round.root,
          [Math.min(coveredTo, to), to],
          `${SACCT_HEADER}\n${ofSacct}${ofSqueue && `${SQUEUE_HEADER}\n${ofSqueue}`}`,
        );
      } catch (error) {
        round.fail(sacctCall([from, to]), `printed what could not be saved: ${(error as Error).message}`);
        return notes;
      }
      [notes, coveredTo] = [{ ...notes, to }, to];
    }
    notes = {
      ...notes,
      digests: [...jobs, ...waiting].map(({ digest }) => digest),
      open: to === now ? jobs.filter(({ isOver }) => !isOver).map(({ id }) => id) : notes.open,
    };
    from = to;
  }
  const pauses = notes.pauses.filter((pause) => !isDue(pause, now));
  return { ...notes, pauses, windowSeconds: Math.min(DAY, notes.windowSeconds * 2) };
}
