import type { Source } from "../../../core/entity.ts";
import { isFinal, type JobState } from "../../../core/job.ts";
import { type CondorEvent, mayBeSameSchedd } from "./events.ts";

/** The fact that is kept of a job's ClassAd. Part of the stored format. */
export interface JobAd {
  /** In an epoch ad, a guess at what follows its run. */
  state: JobState;
  since: number;
  /** `schedd#cluster.proc#time`, where the time is optional. */
  globalId?: string;
  /** When `condor_q` printed it. */
  listedAt?: number;
  submitted?: number;
  started?: number;
  ended?: number;
  starts?: number;
  exitCode?: number;
  exitSignal?: number;
  user?: string;
  group?: string;
  account?: string;
  name?: string;
  dagNode?: string;
  holdReason?: string;
  holdCode?: number;
  holdSubcode?: number;
  waitReason?: string;
  imageSizeKb?: number;
  memoryUsedMb?: number;
  memoryRequestedMb?: number;
  cpusUsed?: number;
  cpusRequested?: number;
  gpusRequested?: number;
  cpuSeconds?: number;
  /** Given to the latest run, like `gpus`. */
  cores: number;
  gpus: number;
  /** The job holds no slot or several, so the slot that its log describes does not count. */
  overridesSlot?: true;
  /** The slot time of the runs that had ended before the ad was written, with their file transfer. */
  wallSeconds?: number;
  /** How many runs there have been, with those that failed before the job's program started. */
  attempts?: number;
  /** The latest run. Its length is unknown while it goes on, and in old releases. */
  runStart?: number;
  runSeconds?: number;
  site?: string;
  machine?: string;
  /** How it ended, if it has and the job did not exit for good. */
  lostBy?: "requeued" | "evicted" | "held" | "removed";
  vacateReason?: string;
  /** Written as the latest run ended, and before `wallSeconds` came to include that. */
  isEpoch?: true;
}

/** All facts of one source are of one of these two kinds. */
export type CondorFact = CondorEvent | JobAd;

export function isJobAd(fact: CondorFact | undefined): fact is JobAd {
  return fact !== undefined && "state" in fact;
}

export function scheddOf({ globalId }: JobAd): string | undefined {
  return globalId?.split("#")[0];
}

function isSameJob(a: JobAd, b: JobAd): boolean {
  if ([a, b].every(({ globalId = "" }) => /#.*#/.test(globalId))) return a.globalId === b.globalId;
  return mayBeSameSchedd(scheddOf(a), scheddOf(b)) && (a.submitted ?? b.submitted) === (b.submitted ?? a.submitted);
}

function newestFirst(a: JobAd, b: JobAd): number {
  const rank = (ad: JobAd) => (ad.isEpoch ? 0 : isFinal(ad.state) ? 2 : 1);
  const listed = (ad: JobAd) => ad.listedAt ?? Number.MAX_SAFE_INTEGER;
  return rank(b) - rank(a) || b.since - a.since || listed(b) - listed(a);
}

interface FoundAd {
  ad: JobAd;
  source: Source<JobAd>;
}

/** Of each job, newest first: the newest ad and the newest epoch ad of each run, with their equals in other files. */
function adsThatCount(sources: readonly Source<JobAd>[]): FoundAd[][] {
  // Reversed, so that of two equals the one that was read later comes first.
  const found = sources.flatMap((source) => source.facts.map((ad) => ({ ad, source }))).reverse();
  const jobs: FoundAd[][] = [];
  for (const each of found.sort((a, b) => newestFirst(a.ad, b.ad))) {
    const { ad, source } = each;
    const job = jobs.find((ads) => ads.every((other) => isSameJob(other.ad, ad)));
    const isRival = ({ ad: other }: FoundAd) =>
      other.isEpoch === ad.isEpoch && (!ad.isEpoch || other.attempts === ad.attempts);
    const outranks = (other: FoundAd) => newestFirst(other.ad, ad) < 0 || other.source.path === source.path;
    if (!job) jobs.push([each]);
    else if (!job.filter(isRival).some(outranks)) job.push(each);
  }
  return jobs;
}

/** Drops the ads that newer ones have replaced, so that a job does not grow with each listing of the queue. */
export function compactAds(sources: readonly Source<JobAd>[]): Source<JobAd>[] {
  const kept = adsThatCount(sources).flat();
  const isKept = (source: Source<JobAd>, ad: JobAd) => kept.some((each) => each.source === source && each.ad === ad);
  return sources.map((source) => ({ ...source, facts: source.facts.filter((ad) => isKept(source, ad)) }));
}

/** What the ads say of one job. */
export interface JobAds {
  newest: JobAd;
  /** One for each run, oldest first. */
  epochs: JobAd[];
  files: string[];
}

export function groupAds(sources: readonly Source<JobAd>[]): JobAds[] {
  const [only] = sources;
  const newest = sources.length === 1 && only?.facts.length === 1 ? only.facts[0] : undefined;
  if (only && newest) return [{ newest, epochs: newest.isEpoch ? [newest] : [], files: [only.path] }];
  return adsThatCount(sources).map((found) => {
    const ads = found.map(({ ad }) => ad);
    const epochs = new Map(ads.flatMap((ad) => (ad.isEpoch ? [[ad.attempts, ad] as const] : [])).reverse());
    return { newest: ads[0] as JobAd, epochs: [...epochs.values()], files: found.map(({ source }) => source.path) };
  });
}
