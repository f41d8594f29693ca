import type { Run } from "../../../core/job.ts";
import { sumOf } from "../../../core/rows.ts";
import { newRun } from "./job.ts";
import type { JobAd, JobAds } from "./job-ad.ts";

/** A run's last event may be logged this long after the schedd has booked it. */
const LOG_DELAY_SECONDS = 2;

const beginOf = (run: Run) => run.start ?? run.end ?? 0;

/** The run that the ad calls its latest, if the log or an epoch ad has given it already. */
function knownRun(runs: readonly Run[], ad: JobAd): Run | undefined {
  const { runStart = ad.since, runSeconds } = ad;
  const exited = runs.find(({ outcome }) => outcome === "succeeded" || outcome === "failed");
  if (exited && ad.state === "Completed" && !ad.isEpoch) return exited;
  const end = ad.state === "Running" ? Infinity : runSeconds === undefined ? ad.since : runStart + runSeconds;
  const isWithin = (run: Run) => beginOf(run) >= runStart && beginOf(run) <= end + (run.start ? 0 : LOG_DELAY_SECONDS);
  return runs.find(isWithin);
}

/** Adds the ad's latest run to `runs`, or fills in the one that is there. */
function takeRun(runs: Run[], ad: JobAd): Run {
  const known = knownRun(runs, ad);
  const run = known ?? newRun(ad.runStart ?? null, null, null);
  if (!known) runs.splice(runs.findLastIndex((other) => beginOf(other) <= (ad.runStart ?? ad.since)) + 1, 0, run);
  run.start ??= ad.runStart ?? null;
  run.site ??= ad.site ?? null;
  run.machine ??= ad.machine ?? null;
  if (ad.isEpoch) [run.cores, run.gpus] = [ad.cores, ad.gpus];
  if (ad.state === "Running") return run;
  run.seconds = ad.runSeconds ?? run.seconds;
  if (run.end !== null) return run;
  const hasLength = ad.runStart !== undefined && ad.runSeconds !== undefined;
  run.end = hasLength && ad.state !== "Completed" ? beginOf(run) + run.seconds : (ad.ended ?? ad.since);
  run.outcome = ad.lostBy ?? (ad.exitCode === 0 ? "succeeded" : "failed");
  run.exitCode = ad.exitCode ?? null;
  run.exitSignal = ad.exitSignal ?? null;
  run.imageSizeKb = ad.imageSizeKb ?? null;
  run.reason = (ad.lostBy === "held" ? ad.holdReason : ad.vacateReason) ?? null;
  return run;
}

/** An epoch ad is written before the schedd decides what follows, so a later ad knows better how the run ended. */
function asDecided(epoch: JobAd, { newest, epochs }: JobAds, isOverruled: boolean): JobAd {
  const isLatest = epoch === epochs.at(-1) && (newest.runStart ?? 0) <= (epoch.runStart ?? 0);
  if (isLatest && !newest.isEpoch && newest.state !== "Running") {
    const { state, ended, lostBy, exitCode, exitSignal, holdReason } = newest;
    return { ...epoch, state, ended, lostBy, exitCode, exitSignal, holdReason };
  }
  return isLatest && !isOverruled ? epoch : { ...epoch, lostBy: epoch.lostBy ?? "requeued" };
}

/** Makes the runs that the ad counts add up to its wall time. `timed` are those whose length an ad has stated. */
function balance(runs: Run[], ad: JobAd, timed: ReadonlySet<Run>): void {
  if (ad.wallSeconds === undefined) return;
  const omitsLatest = ad.isEpoch || ad.state === "Running";
  const bookedBefore = omitsLatest ? (ad.runStart ?? ad.since) : ad.ended === undefined ? ad.since + 1 : Infinity;
  const counted = runs.filter((run) => run.end !== null && beginOf(run) < bookedBefore);
  let rest = ad.wallSeconds - sumOf(counted, ({ seconds }) => seconds);
  // In the queue, the schedd may have yet to book the run that has just ended.
  for (const run of bookedBefore === Infinity ? counted : []) {
    const surplus = Math.min(run.seconds, Math.max(0, -rest));
    run.seconds -= surplus;
    rest += surplus;
  }
  if (rest <= 0) return;
  const alike = counted.filter(({ cores, gpus }) => cores === ad.cores && gpus === ad.gpus);
  const knowsAll = counted.length >= (ad.attempts ?? 0) - (omitsLatest ? 1 : 0);
  const taker = alike.findLast((run) => !timed.has(run) && (knowsAll || run.seconds === 0));
  const known = taker ?? (knowsAll ? alike.at(-1) : undefined);
  if (known) {
    known.seconds += rest;
    return;
  }
  // The ad gives only the sum of its earlier runs, so they stand as one.
  const latestStart = ad.runStart ?? ad.since;
  const start = Math.min(ad.started ?? latestStart, latestStart - rest);
  const earlier = { end: start + rest, seconds: rest, outcome: "evicted", cores: ad.cores, gpus: ad.gpus } as const;
  runs.unshift({ ...newRun(start, null, null), ...earlier });
}

/**
 * Adds to a job's runs, which may be none, what its ads say. Their lengths become HTCondor's own slot times, so that
 * usage is the same with and without the event log. `isOverruled`: the log shows that the job went on after the ads.
 */
export function addAdRuns(runs: Run[], ads: JobAds, isOverruled: boolean): void {
  const { newest, epochs } = ads;
  const timed = new Set(epochs.map((epoch) => takeRun(runs, asDecided(epoch, ads, isOverruled))));
  const hasRun = newest.state === "Completed" || Boolean(newest.starts || newest.wallSeconds);
  if (!newest.isEpoch && (hasRun || (newest.state === "Running" && newest.runStart !== undefined))) {
    const run = takeRun(runs, newest);
    if (newest.runSeconds !== undefined) timed.add(run);
  }
  for (const run of runs) {
    run.cores = (newest.overridesSlot ? null : run.cores) ?? newest.cores;
    run.gpus = (newest.overridesSlot ? null : run.gpus) ?? newest.gpus;
  }
  balance(runs, newest, timed);
}
