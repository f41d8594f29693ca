import { expect, it } from "vitest";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
import { JOB_AD_FORMAT } from "../../../lib/systems/condor/parse/job-ads/format.ts";
import { adsOfLog, adsText, completedAd, idleAd, runningAd } from "../../support/condor-ads.ts";
import { evict, execute, logText, randomPool, submit, T0, terminate } from "../../support/condor-log.ts";
import { jobsIn, readInBatches } from "./support.ts";

const ID = "1.0";
const LOG = [submit(ID, T0 + 3), execute(ID, T0 + 70), terminate(ID, T0 + 660)];
const usageOf = (job) => job.runs.reduce((sum, { seconds, cores }) => sum + seconds * cores, 0);
const summary = (jobs) => jobs.map((job) => [job.id, job.state, job.exitCode, job.starts, usageOf(job)]);

it("gives the same states and usage from a log, from ads, and from any part of one beside the other", async () => {
  for (let seed = 0; seed < 12; seed++) {
    const { events } = randomPool({ seed, jobs: 8 });
    const cut = Math.floor((events.length * (seed + 1)) / 13);
    const [log, history] = [logText(events), adsText(adsOfLog(events))];
    const queue = adsText(adsOfLog(events.slice(0, cut)), "json");
    const expected = summary(await jobsIn(log));
    for (const files of [
      { history },
      { history, queue },
      { log, history },
      { log, queue },
      { log: logText(events.slice(0, cut)), history },
      { log: logText(events.slice(cut)), history },
    ]) {
      expect(summary(await jobsIn(files)), `seed ${seed}: ${Object.keys(files)}`).toEqual(expected);
    }
  }
});

it("takes times from the log, and the user, site and slot time from the ad", async () => {
  const files = { log: logText(LOG), history: adsText([completedAd(ID, { ProjectName: "Higgs" })]) };
  expect(await jobsIn(files, { site: "Home" })).toMatchObject([
    { submitted: T0 + 3, user: "alice", account: "Higgs", runs: [{ start: T0 + 70, seconds: 600, site: "Site_A" }] },
  ]);
});

it("counts a job once when its log is read in the wrong zone", async () => {
  const history = adsText([completedAd(ID)]);
  for (const offset of [-21_600, 19_800]) {
    expect(await jobsIn({ log: logText(LOG, { offset }), history })).toEqual(
      await jobsIn({ log: logText(LOG), history }),
    );
  }
});

it("keeps apart the jobs of two schedds, and those of a reused id", async () => {
  const other = completedAd(ID, {
    GlobalJobId: `other.example.org#${ID}#${T0}`,
    CompletionDate: T0 + 900,
    Owner: "bob",
  });
  const later = completedAd(ID, { QDate: T0 + 90_000, Owner: "carol" });
  const jobs = await jobsIn({ log: logText(LOG), history: adsText([later, other, completedAd(ID)]) });
  expect(jobs.map(({ user, submitted }) => [user, submitted - T0])).toEqual([
    ["bob", 0],
    ["alice", 3],
    ["carol", 90_000],
  ]);
  expect(await jobsIn({ log: logText(LOG), history: adsText([other]) })).toHaveLength(2);
});

it("gives each run its own cores and site from epoch ads, and otherwise sums the earlier runs", async () => {
  const first = runningAd(ID, { EpochWriteDate: T0 + 160, LastVacateTime: T0 + 160, CpusProvisioned: 3 });
  const again = { NumJobStarts: 2, NumShadowStarts: 2, CpusProvisioned: 4, MachineAttrGLIDEIN_Site0: "Site_B" };
  const history = adsText([completedAd(ID, { ...again, LastRemoteWallClockTime: 400, RemoteWallClockTime: 500 })]);
  const last = { outcome: "succeeded", seconds: 400, cores: 4, site: "Site_B" };
  const earlier = { outcome: "evicted", seconds: 100 };
  expect((await jobsIn({ history }))[0].runs).toMatchObject([{ ...earlier, cores: 4, site: null }, last]);
  const log = logText([submit(ID, T0), execute(ID, T0 + 65), evict(ID, T0 + 160)]);
  for (const files of [{}, { log }]) {
    const [job] = await jobsIn({ ...files, history, epochs: adsText([first, first]) });
    expect(job.runs).toMatchObject([{ ...earlier, cores: 3, site: "Site_A" }, last]);
  }
});

it.each([
  [{ JobUniverse: 7 }, 0],
  [{ JobUniverse: 11, MaxHosts: 3, RequestCpus: 2 }, 3600],
])("counts the cores of a job with %o by its ad", async (attributes, coreSeconds) => {
  const [job] = await jobsIn({ log: logText(LOG), history: adsText([completedAd(ID, attributes)]) });
  expect(usageOf(job)).toBe(coreSeconds);
});

it("stores only the newest listing of a job", () => {
  const sources = [idleAd(ID), runningAd(ID, { ServerTime: T0 + 100 }), runningAd(ID, { ServerTime: T0 + 200 })].map(
    (ad, index) => {
      const [[, , fact]] = JSON.parse(readInBatches(JOB_AD_FORMAT.open, adsText([ad], "long")).emitted);
      return { path: `queue-${index}`, version: 1, facts: [fact] };
    },
  );
  const kept = CONDOR_JOBS.compact(sources).filter(({ facts }) => facts.length > 0);
  const host = { name: "local", site: null };
  expect(kept).toEqual(sources.slice(2));
  expect(CONDOR_JOBS.resolve(ID, kept, host)).toEqual(CONDOR_JOBS.resolve(ID, sources, host));
});
