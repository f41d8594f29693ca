import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TaskRow } from "../model/task.ts";
import { nameParts } from "../model/task-name.ts";
import { isDismissedIn, JOBS_FILE, logRecord, OWN_LOG, REQUEST_CACHE } from "../project-directory.ts";
import type { QueryResult } from "./query.ts";
import { isPurged, REFRESH_SECONDS, roundsToSkip } from "./schedule.ts";

/** What is remembered of a project between rounds. Losing it costs one poll and one record. */
export type ProjectNotes = {
  /** Rounds still to pass over; null once the task has ended. */
  skip: number | null;
  polledAt: number;
  unchangedPolls: number;
  /** The size and time of `crab.log` and of `jobtrail.log`, which change when the owner acts. */
  logs: [string, string];
  /** A digest of the last record, and when it was written. */
  recorded: string;
  recordedAt: number;
  /** A digest of the failures when single jobs were last fetched. */
  failures: string;
};

const NEVER_POLLED = { skip: 0, polledAt: 0, unchangedPolls: 0, recorded: "", recordedAt: 0, failures: "" };

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : "";
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 16);
}

/** Leaves out what moves by itself: the running jobs' times and memory, and the seconds since the bootstrap. */
function reportDigest(task: TaskRow): string {
  const times = { reportedAt: 0, statusSince: 0, unchangedSince: 0, stale: task.stale?.cause };
  return digest({
    ...task,
    ...times,
    runSummary: null,
    bootstrapSeconds: Math.floor((task.bootstrapSeconds ?? 0) / 3600),
  });
}

/** The request cache is a Python pickle in the text protocol, with one string on a line. */
function nameInCache(directory: string): string | null {
  return /(?:V|S')(\d{6}_\d{6}:[\w.-]+)'?\n/.exec(readFileSync(join(directory, REQUEST_CACHE), "latin1"))?.[1] ?? null;
}

/** One project directory in one round of polling. */
export class Project {
  readonly notes: ProjectNotes;
  private readonly ownLog: string;

  constructor(
    readonly directory: string,
    saved: ProjectNotes | undefined,
  ) {
    this.ownLog = join(directory, OWN_LOG);
    const logs: ProjectNotes["logs"] = [stampOf(join(directory, "crab.log")), stampOf(this.ownLog)];
    if (saved && String(saved.logs) === String(logs)) this.notes = saved;
    else {
      // Any crab command writes to crab.log, so after a resubmission the task is watched closely again.
      const isDismissed =
        existsSync(this.ownLog) && isDismissedIn(readFileSync(this.ownLog, "utf8"), nameInCache(directory) ?? "");
      this.notes = { ...NEVER_POLLED, logs, skip: isDismissed ? null : 0 };
    }
  }

  /** Counts this round as passed over if it is not. */
  isDue(now: number): boolean {
    const { notes } = this;
    if (notes.skip === null) return false;
    if (notes.skip === 0 || Math.abs(now - notes.polledAt) >= REFRESH_SECONDS) return true;
    notes.skip--;
    return false;
  }

  /** Single jobs are fetched only when the failures have changed. */
  async poll(query: (options: readonly string[]) => Promise<QueryResult>, clock: () => number): Promise<QueryResult> {
    const { notes } = this;
    const result = await query([]);
    const { task } = result;
    const now = clock();
    if (!task) {
      const name = nameInCache(this.directory);
      if (name !== null && isPurged(nameParts(name), now)) notes.skip = null;
      // The error names no task, so it follows a record that does.
      const before = name === null ? "" : logRecord("INFO", now, `Task name: ${name}`);
      if (before || notes.logs[1]) this.record(result.logged, now, before, logRecord("ERROR", now, result.logged));
      return result;
    }
    const report = reportDigest(task);
    notes.unchangedPolls = report === notes.recorded ? notes.unchangedPolls + 1 : 0;
    this.record(report, now, "", logRecord("INFO", now, `\n${result.text.trimEnd()}`));
    const failures = digest([task.failed, task.jobCounts.failed, task.errorCounts]);
    if (task.jobCounts.failed && !isPurged(task, now) && failures !== notes.failures) {
      const detailed = await query(["--json"]);
      if (!detailed.task) return detailed;
      this.saveJobs(detailed.text, clock());
    }
    Object.assign(notes, { failures, polledAt: now, skip: roundsToSkip(task, notes.unchangedPolls, now) });
    return result;
  }

  /** An unchanged report is written only now and then, to show that the task stands still. */
  private record(content: string, now: number, before: string, record: string): void {
    const { notes } = this;
    if (content === notes.recorded && Math.abs(now - notes.recordedAt) < REFRESH_SECONDS) return;
    // A dismissal that came during the query must be noticed in the next round.
    const isAsSeen = stampOf(this.ownLog) === notes.logs[1];
    appendFileSync(this.ownLog, before + logRecord("INFO", now, "Executing command: 'status'") + record);
    Object.assign(notes, { recorded: content, recordedAt: now });
    if (isAsSeen) notes.logs[1] = stampOf(this.ownLog);
  }

  private saveJobs(text: string, now: number): void {
    const path = join(this.directory, JOBS_FILE);
    writeFileSync(`${path}.new`, text);
    utimesSync(`${path}.new`, now, now);
    renameSync(`${path}.new`, path);
  }
}
