import { compareText, type Source } from "../../../core/entity.ts";
import type { Sink } from "../../../core/format.ts";
import type { QueueStep } from "../../../core/queue-state.ts";
import type { Reading } from "../../../core/system.ts";
import { type AccountingLine, accountingFormat } from "../parse/accounting.ts";
import { parseAttributes } from "../parse/attributes.ts";
import type { JobRecord } from "./facts.ts";
import { entityIdOf, isSameDomain } from "./ids.ts";
import { groupByJob, type PbsJob } from "./job.ts";
import { pbsJobs } from "./job-type.ts";
import { mergeRecords } from "./merge.ts";
import { coveredDays, type Gap, missingDays } from "./missing-days.ts";
import { queueSteps } from "./queue-steps.ts";
import { type PbsEvent, PbsReplay, type ReplayEntry } from "./replay.ts";
import { eventTimes } from "./summary.ts";

/** Attributes are split when they are asked for: most callers want those of few events. */
class LoggedEvent implements PbsEvent {
  readonly #message: string;

  constructor(
    readonly time: number,
    readonly type: string,
    readonly id: string,
    message: string,
  ) {
    this.#message = message;
  }

  get message(): string {
    return this.#message;
  }

  get attributes(): Record<string, string> {
    return parseAttributes(this.#message);
  }

  toJSON(): PbsEvent {
    const { time, type, id, message, attributes } = this;
    return { time, type, id, message, attributes };
  }
}

/** What a set of accounting logs says: every event, and every job. */
export class PbsHistory {
  constructor(
    private readonly entries: readonly ReplayEntry[],
    private readonly implied: readonly QueueStep[],
    private readonly reading: Reading,
  ) {}

  /** The time of the first event, or null if there is none. */
  get start(): number | null {
    return this.entries[0]?.event.time ?? null;
  }

  get end(): number | null {
    return this.entries.at(-1)?.event.time ?? null;
  }

  /** All events by time, or those of one job or reservation, whose server name may be short, full or left out. */
  events(id?: string): PbsEvent[] {
    const events = this.entries.map(({ event }) => event);
    return id === undefined ? events : events.filter((event) => isSameId(event.id, id));
  }

  /** The catalogue. It has array parents too. */
  jobs(): PbsJob[] {
    return [...this.reading.items(pbsJobs)];
  }

  /** A new replay: of the queue as it stood before the first event, or after everything up to `at`. */
  replay(at?: number): PbsReplay {
    return new PbsReplay(this.entries, this.implied, at);
  }
}

function isSameId(a: string, b: string): boolean {
  // A number alone stands for that job of any server.
  if (!b.includes(".") && a.startsWith(`${b}.`)) return true;
  const entityId = entityIdOf(a);
  return entityId === entityIdOf(b) && isSameDomain(a.slice(entityId.length), b.slice(entityId.length));
}

interface LogFile {
  path: string;
  lines: AccountingLine[];
}

/** Collects the records of accounting logs while they are read. */
export class HistoryRecorder {
  private readonly files: LogFile[] = [];

  readonly recordsOf = (path: string): Sink["record"] => {
    const lines: AccountingLine[] = [];
    this.files.push({ path, lines });
    return (format, record) => {
      if (format !== accountingFormat) return;
      lines.push(record as AccountingLine);
    };
  };

  async history(reading: Reading): Promise<PbsHistory> {
    const days = await coveredDays(reading.dataset, reading.host);
    const start = days.reduce((least, { first }) => Math.min(least, first), Number.POSITIVE_INFINITY);
    const files = this.files.filter(({ lines }) => lines.length > 0).sort((a, b) => compareText(a.path, b.path));
    const { implied, places } = mergeJobs(files, start, await missingDays(reading.dataset, reading.host, days));
    const entries: ReplayEntry[] = [];
    const earlierFiles = new Set<string>();
    for (const { lines } of files.sort((a, b) => (a.lines[0]?.at ?? 0) - (b.lines[0]?.at ?? 0))) {
      const others: string[] = [];
      for (const { at, type, id, message, record } of lines) {
        const place = record && places.get(record);
        if (place) entries.push({ event: new LoggedEvent(place.time, type, id, message), step: place.step });
        if (record) continue;
        const key = `${at} ${type} ${id} ${message}`;
        others.push(key);
        if (!earlierFiles.has(key)) entries.push({ event: new LoggedEvent(at, type, id, message) });
      }
      for (const key of others) earlierFiles.add(key);
    }
    entries.sort((a, b) => a.event.time - b.event.time);
    return new PbsHistory(entries, implied, reading);
  }
}

/** The time and step of each record that is not a copy, and the steps that have no record, by time. */
function mergeJobs(files: readonly LogFile[], logStart: number, gaps: readonly Gap[]) {
  const entities = new Map<string, Source<JobRecord>[]>();
  for (const [version, { path, lines }] of files.entries()) {
    for (const { id, record } of lines) {
      if (!record) continue;
      const sources = entities.get(entityIdOf(id)) ?? [];
      if (sources.length === 0) entities.set(entityIdOf(id), sources);
      if (sources.at(-1)?.version !== version) sources.push({ path, version, facts: [] });
      sources.at(-1)?.facts.push(record);
    }
  }
  const implied: QueueStep[] = [];
  const places = new Map<JobRecord, { time: number; step?: QueueStep }>();
  for (const [entityId, sources] of entities) {
    for (const facts of groupByJob(sources)) {
      const records = mergeRecords(facts.files);
      const times = eventTimes(records);
      for (const [index, record] of records.entries()) places.set(record, { time: times[index] ?? record.at });
      for (const step of queueSteps(entityId + facts.domain, records, logStart, gaps)) {
        if (step.record) places.set(step.record, { time: step.time, step });
        else implied.push(step);
      }
    }
  }
  return { implied: implied.sort((a, b) => (a.time === b.time ? 0 : a.time - b.time)), places };
}
