import { QueryError } from "../../core/dataset.ts";
import { compareText, naturalKey } from "../../core/entity.ts";
import type { FileRecord } from "../../core/file-record.ts";
import { JOB_STATES, type Job, type JobState, zeroCounts } from "../../core/job.ts";
import type { Reading } from "../../core/system.ts";
import { hasPendingJobs, jobFailed } from "../../core/verdicts.ts";
import type { MemoryDataset } from "../../offline/memory-dataset.ts";
import { diffJobs, type JobDiff } from "../../questions/diff.ts";
import { listFiles } from "../../questions/files.ts";
import { type Report, type ReportFilters, siteReport } from "../../questions/report.ts";
import { JOB_SYSTEMS, JOB_TYPES } from "../../systems/index.ts";
import { mergeDatasets } from "./merge.ts";
import { type LogOptions, type Paths, readLogs } from "./options.ts";
import { type Timings, timingsOf } from "./timings.ts";

export interface JobChange extends Pick<Job, "host" | "system" | "id"> {
  at: number;
  /** Null for the state that the job was first seen in. */
  from: JobState | null;
  to: JobState;
}

/** Plain JavaScript can pass anything, and a misspelt filter would give an empty answer that passes for the truth. */
function checkChoice(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new QueryError(`"${value}" is not a ${name}. Choose from ${choices.join(", ")}`);
}

/** The jobs in some logs, as they stood when the logs were read. */
export class Summary {
  readonly #host: string;
  readonly #dataset: MemoryDataset;
  readonly #reading: Pick<Reading, "items">;

  private constructor(host: string, dataset: MemoryDataset) {
    this.#host = host;
    this.#dataset = dataset;
    this.#reading = { items: (kind) => dataset.everyItem(kind) };
  }

  /** Throws a QueryError if a path cannot be read, or if there is no log among them. */
  static async read(paths: Paths, options: LogOptions & { host?: string } = {}): Promise<Summary> {
    const reading = await readLogs(paths, options);
    return new Summary(reading.host, reading.dataset as MemoryDataset);
  }

  /** Each file's status and problems. */
  get files(): FileRecord[] {
    return [...new Map(this.#dataset.fileRecords.map((file) => [file.path, file])).values()];
  }

  /** By system and id; of a reused id, the oldest job first. */
  jobs(state?: JobState): Job[] {
    checkChoice("state", state, JOB_STATES);
    const jobs: { job: Job; key: string }[] = [];
    for (const job of this.#everyJob()) {
      if (state === undefined || job.state === state) jobs.push({ job, key: `${job.system} ${naturalKey(job.id)}` });
    }
    return jobs.sort((a, b) => compareText(a.key, b.key)).map(({ job }) => job);
  }

  /** By its id as people write it. Of a reused id, the newest job. */
  job(written: string): Job | null {
    const jobs = JOB_TYPES.flatMap((type) => {
      const entities = this.#dataset.entities(type);
      const id = type.rules.normalizeId(written);
      const exact = entities.items(type.entityIdOf?.(id) ?? id);
      if (exact.length > 0 || !type.rules.namesServer || id.includes(".")) return exact;
      const [full, another] = [...entities.store.ids()].filter((known) => known.startsWith(`${id}.`));
      if (another) throw new QueryError(`Several servers have a job ${id}, such as ${full} and ${another}`);
      return full ? entities.items(full) : [];
    });
    return jobs.at(-1) ?? null;
  }

  counts(): Record<JobState, number> {
    const counts = zeroCounts();
    for (const { state } of this.#everyJob()) counts[state]++;
    return counts;
  }

  /** In the order that they ended, whatever their exit. */
  completed(): Job[] {
    return this.jobs("Completed").sort((a, b) => a.since - b.since);
  }

  /** Of the completed jobs, unless others are given. */
  timings(jobs: Iterable<Job> = this.completed()): Timings {
    return timingsOf(jobs);
  }

  /** Oldest first, but a job's own changes stay in order where its log's clock steps back. */
  changes(): JobChange[] {
    const ranked: { rank: number; change: JobChange }[] = [];
    for (const { host, system, id, changes } of this.jobs()) {
      let from: JobState | null = null;
      let rank = Number.NEGATIVE_INFINITY;
      for (const { state: to, at } of changes) {
        rank = Math.max(rank, at);
        ranked.push({ rank, change: { host, system, id, at, from, to } });
        from = to;
      }
    }
    return ranked.sort((a, b) => a.rank - b.rank).map(({ change }) => change);
  }

  /** As `jobtrail report`. */
  async report(query: ReportFilters & { machines?: number } = {}): Promise<Report> {
    checkChoice("system", query.system, JOB_SYSTEMS);
    if ([query.from, query.to].some((time) => time !== undefined && typeof time !== "number")) {
      throw new QueryError("from and to must be numbers, in epoch seconds");
    }
    return siteReport(this.#dataset, [this.#host], query);
  }

  /** As `jobtrail has-pending-jobs`. */
  hasPendingJobs(): boolean {
    return hasPendingJobs(this.#reading, JOB_TYPES);
  }

  /** As `jobtrail job-failed`. */
  jobFailed(): boolean {
    return jobFailed(this.#reading, JOB_TYPES);
  }

  /** Some log holds work that is not over, or changed in the 24 hours before `now` (epoch seconds). */
  async isActive(now = Date.now() / 1000): Promise<boolean> {
    const { files } = await listFiles(this.#dataset, [this.#host], now, { limit: Number.POSITIVE_INFINITY });
    return files.some(({ active, status }) => active && status !== "unknown");
  }

  /** A new summary of the logs of both, in which a job that both hold counts once. They must be of one host. */
  async merge(other: Summary): Promise<Summary> {
    if (other.#host !== this.#host) {
      throw new QueryError(
        `Cannot merge the hosts ${this.#host} and ${other.#host}: job ids are unique only within one`,
      );
    }
    return new Summary(this.#host, await mergeDatasets(this.#host, [...new Set([this.#dataset, other.#dataset])]));
  }

  /** As `jobtrail diff`, from this summary to a later one. */
  diff(later: Summary): JobDiff {
    return diffJobs(this.#everyJob(), later.#everyJob());
  }

  *#everyJob(): Generator<Job> {
    for (const kind of JOB_TYPES) yield* this.#dataset.everyItem(kind);
  }
}
