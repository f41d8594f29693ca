import { describe, expect, it } from "vitest";
import { figure } from "../../../lib/util/wording.ts";
import { seededRandom } from "../../support/condor-log.ts";
import { naturalPool } from "./natural-pool.ts";
import { accounting, cluster, diagnosed, FAILS_FAST, findingsIn, HOUR, log, pbsJob } from "./support.ts";

const sites = { A: 8, B: 8, C: 8 };
const placesIn = async (text) =>
  (await diagnosed(text)).findings
    .flatMap(({ kind, subject }) => (/^(black-hole|site)/.test(kind) ? `${kind} ${subject}` : []))
    .sort();
const places = (options, seed = 1) => placesIn(naturalPool(seed, { sites, ...options }));
const from =
  (start, rate) =>
  ({ time }) =>
    time > start ? rate : 0.03;

describe("fast failures that rise everywhere", () => {
  const oneCluster = { jobs: 600, perCluster: 600, waits: 86_400, days: 1 };

  it.each([
    ["in small clusters", { jobs: 600, perCluster: 4, fails: from(0.7, 0.6) }],
    ["within one cluster", { ...oneCluster, fails: from(0.7, 0.6) }],
    ["to every run", { ...oneCluster, fails: from(0.6, 1) }],
    ["little by little", { ...oneCluster, fails: ({ time }) => 0.8 * time }],
    ["every evening", { jobs: 1500, perCluster: 3, fails: ({ time }) => ((time * 5) % 1 > 0.6 ? 0.7 : 0.03) }],
    [
      "as a site joins",
      { jobs: 600, perCluster: 1, fails: from(0.7, 0.6), load: ({ time, site }) => Number(site !== "A" || time > 0.7) },
    ],
  ])("%s blame no site and no machine", async (_, options) => {
    expect(await places({ fast: true, ...options })).toEqual([]);
  });

  it("blame no machine of a pool with one site, whose jump owns up to having no comparison", async () => {
    const text = naturalPool(1, { ...oneCluster, sites: { A: 12 }, fast: true, fails: from(0.8, 0.9) });
    expect(await placesIn(text)).toEqual(["site-failure-jump A"]);
    expect((await findingsIn(text, "site-failure-jump"))[0].summary).toContain("to rule out a change in the jobs");
  });

  it("do not hide a black hole", async () => {
    const fails = (run) => (run.machine === "A0" ? 0.95 : from(0.7, 0.5)(run));
    expect(await places({ ...oneCluster, fast: true, fails })).toEqual(["black-hole A0"]);
  });

  it("are not seen where black holes alone end runs in the hour of a submission", async () => {
    const jobs = cluster(1, 200, (n) => ({ machine: `wn${n % 10}`, seconds: 3 * HOUR, ...(n % 10 < 4 && FAILS_FAST) }));
    expect(await placesIn(log(jobs))).toEqual([0, 1, 2, 3].map((n) => `black-hole wn${n}`));
  });
});

describe("a site's jump", () => {
  it("is not found where it left the pool during trouble that all sites had", async () => {
    const fails = ({ time }) => (time > 0.7 && time < 0.8 ? 0.6 : 0.03);
    expect(await places({ fails, load: ({ time, site }) => Number(site !== "A" || time < 0.8) })).toEqual([]);
  });

  it("is not found where it evicts jobs at the same time every day", async () => {
    const evicts = ({ time, site }) => (site === "A" && (time * 7) % 1 > 0.8 ? 0.6 : 0.03);
    expect(await places({ jobs: 4000, days: 7, evicts }, 8)).toEqual([]);
  });

  it("is not hidden by another site's", async () => {
    const fails = ({ time, site }) => (site !== "C" && time > 0.7 ? 0.5 : 0.03);
    expect(await places({ fails })).toEqual(["site-failure-jump A", "site-failure-jump B"]);
  });
});

describe("a finding about a group", () => {
  const spread = (seed) => {
    const random = seededRandom(seed);
    return (low, high) => low + Math.floor(random() * (high - low));
  };

  it("says how many jobs it leaves out, if it counts only the worst clusters", async () => {
    const [{ jobs, summary }] = await findingsIn(naturalPool(1, { sites, fails: () => 0.4 }), "failing-jobs");
    expect(summary).toContain(`Not counted: ${figure(2000 - jobs)} jobs`);
  });

  it("does not size every job's memory by one that leaked", async () => {
    const between = spread(1);
    const text = log(cluster(1, 200, (n) => ({ memoryMb: n === 5 ? 60_000 : between(1500, 2400) })));
    expect(await findingsIn(text, "memory-under-request")).toMatchObject([{ suggestedMb: 3072, jobsOverSuggested: 1 }]);
  });

  it("gives one count of the jobs that outgrew a request which is mostly too large", async () => {
    const text = log(cluster(1, 1200, (n) => ({ requestedMb: 8192, memoryMb: n < 20 ? 9000 : n < 30 ? 5000 : 500 })));
    expect(await findingsIn(text, "memory-over-request")).toMatchObject([
      {
        summary: expect.stringMatching(/^1,200 jobs asked for 8,192 MB\..* but 20 went past the request\.$/),
        advice: expect.stringMatching(/request_memory = 640,.* Up to 3% of the jobs need more/),
        jobsOverSuggested: 30,
      },
    ]);
  });

  it("states a time limit exactly, and warns of the jobs that a shorter one would kill", async () => {
    const between = spread(2);
    const jobs = Array.from({ length: 100 }, (_, n) =>
      pbsJob(`${n}.pbs`, { "Resource_List.walltime": "02:30:00", wall: n < 2 ? 8000 : between(300, 1100) }),
    );
    expect(await findingsIn(accounting(jobs), "walltime-over-request")).toMatchObject([
      {
        summary: expect.stringContaining("asked for 150 minutes"),
        advice: expect.stringMatching(/walltime=00:30:00.* Up to 2% of the jobs need more/),
        jobsOverSuggested: 2,
      },
    ]);
  });

  it("takes no cores from the jobs that use them", async () => {
    const jobs = Array.from({ length: 100 }, (_, n) =>
      pbsJob(`${n}.pbs`, { cores: 8, wall: 3600, cpu: n < 30 ? 28_800 : 3500 }),
    );
    expect(await findingsIn(accounting(jobs), "low-cpu-efficiency")).toMatchObject([
      { suggestedCpus: 1, advice: expect.stringContaining("Leave the request of the 30 jobs that kept 8 busy") },
    ]);
  });
});
