import { describe, expect, it } from "vitest";
import { evict, execute, seededRandom, submit, T0 } from "../../support/condor-log.ts";
import {
  accounting,
  cluster,
  DAY,
  diagnosed,
  FAILS_FAST,
  findingsIn,
  HOUR,
  job,
  log,
  pbsJob,
  subjects,
} from "./support.ts";

const wn = (number) => `wn${number}`;
const blamed = async (...events) => subjects(await findingsIn(log(...events), "black-hole"));
/** 120 jobs take turns on ten machines. */
const pool = (optionsOf = () => ({}), id = 1, at = T0) =>
  cluster(id, 120, (proc) => ({ at, machine: wn(proc % 10), ...optionsOf(proc % 10, proc) }));

describe("a black hole", () => {
  it("is named with its numbers, its latest jobs and what to do", async () => {
    const text = log(pool((machine, proc) => (machine === 3 ? { ...FAILS_FAST, at: T0 + proc, site: "A" } : {})));
    expect(await findingsIn(text, "black-hole")).toEqual([
      expect.objectContaining({
        subject: "wn3",
        site: "A",
        runs: 12,
        fastFailures: 12,
        peerFailureRate: 0,
        // Each waited 60 s and ran 20 s.
        hoursLost: 0.27,
        firstFailure: T0 + 83,
        lastFailure: T0 + 193,
        sampleJobs: ["1.113", "1.103", "1.93"],
        advice: expect.stringContaining("Drain"),
      }),
    ]);
  });

  it("is compared with the other machines' runs, not with its own survivors", async () => {
    const fails = (machine, turn) => (machine === 0 ? turn % 4 > 0 : turn % 5 === 0);
    const jobs = cluster(1, 400, (n) => ({ machine: wn(n % 2), ...(fails(n % 2, n >> 1) && FAILS_FAST) }));
    const [finding] = await findingsIn(log(jobs), "black-hole");
    expect(finding).toMatchObject({ subject: "wn0", runs: 200, fastFailures: 150 });
    expect(finding.peerFailureRate).toBeCloseTo(0.2, 2);
  });

  it("is found where every job is a cluster of its own", async () => {
    const jobs = Array.from({ length: 150 }, (_, n) =>
      job(`${n + 1}.0`, { at: T0 + n * 300, machine: wn(n % 10), ...(n % 10 === 4 && FAILS_FAST) }),
    );
    expect(await blamed(...jobs)).toEqual(["wn4"]);
  });

  it("is not excused by the days or hours in which it worked", async () => {
    const good = [0, 1, 2, 3].map((day) => pool(undefined, day + 1, T0 - day * DAY));
    const bad = pool((machine) => machine === 3 && FAILS_FAST, 9, T0 + 6 * HOUR);
    expect(await findingsIn(log(...good, bad), "black-hole")).toMatchObject([
      { subject: "wn3", runs: 12, since: T0 + 6 * HOUR },
    ]);
  });

  it("does not hide behind a greedier one, or behind a user's bug", async () => {
    const greedy = Array.from({ length: 400 }, (_, n) => job(`1.${120 + n}`, { machine: "wn0", ...FAILS_FAST }));
    const holes = pool((machine) => [0, 5].includes(machine) && FAILS_FAST);
    expect(
      await blamed(
        holes,
        ...greedy,
        pool(() => FAILS_FAST, 2),
      ),
    ).toEqual(["wn0", "wn5"]);
  });

  it("is found in PBS logs, where the advice is PBS's", async () => {
    const jobs = Array.from({ length: 60 }, (_, n) =>
      pbsJob(`${n}.pbs`, { at: n, node: `n${n % 5}`, ...(n % 5 === 2 && { exit: -2, wall: 1 }) }),
    );
    expect(await findingsIn(accounting(jobs), "black-hole")).toMatchObject([
      { subject: "n2", system: "pbs", fastFailures: 12, advice: expect.stringContaining("pbsnodes -o") },
    ]);
  });
});

describe("no machine is blamed for", () => {
  it("a bug that fails everywhere, which is a finding about the jobs", async () => {
    const { findings } = await diagnosed(
      log(
        pool(() => ({ user: "ann" })),
        pool(() => ({ ...FAILS_FAST, user: "bob" }), 2),
      ),
    );
    expect(findings).toMatchObject([{ kind: "failing-jobs", subject: "bob", jobs: 120, failedJobs: 120 }]);
  });

  it.each([
    { jobs: 600, perCluster: 6, gap: 60, rate: 0.4, machines: 40, sites: 3 },
    { jobs: 600, perCluster: 1, gap: 60, rate: 0.22, machines: 12, sites: 3 },
    { jobs: 150, perCluster: 1, gap: 200, rate: 0.6, machines: 3, sites: 1 },
    { jobs: 4000, perCluster: 4000, gap: 0, rate: 0.43, machines: 6, sites: 2 },
  ])("a bug in $rate of $jobs jobs, $perCluster to a cluster, and no site is", async (shape) => {
    const { jobs, perCluster, gap, rate, machines, sites } = shape;
    const random = seededRandom(7);
    const events = Array.from({ length: jobs }, (_, n) => {
      const [id, machine] = [Math.floor(n / perCluster), Math.floor(random() * machines)];
      const place = { machine: wn(machine), site: `S${machine % sites}` };
      return job(`${id + 1}.${n % perCluster}`, { at: T0 + id * gap, ...place, ...(random() < rate && FAILS_FAST) });
    });
    const { findings } = await diagnosed(log(...events));
    expect(findings.filter(({ kind }) => kind.startsWith("black-hole"))).toEqual([]);
  });

  it("a bug whose jobs all land on it", async () => {
    expect(
      await blamed(
        pool(),
        cluster(2, 200, () => ({ machine: "wn1", ...FAILS_FAST })),
      ),
    ).toEqual([]);
    const singles = Array.from({ length: 50 }, (_, n) =>
      job(`${n + 2}.0`, { user: "bob", machine: "wn1", ...FAILS_FAST }),
    );
    expect(await blamed(pool(), ...singles)).toEqual([]);
  });

  it("two unlucky jobs", async () => {
    expect(await blamed(pool((_, proc) => [7, 8].includes(proc) && { machine: "unlucky", ...FAILS_FAST }))).toEqual([]);
  });

  it("one job that fails on it again and again", async () => {
    const tries = Array.from({ length: 60 }, (_, n) => [
      execute("1.500", T0 + 60 * n + 1, { machine: "wn77" }),
      evict("1.500", T0 + 60 * n + 9, { exitCode: 1 }),
    ]);
    expect(await blamed(pool(), submit("1.500", T0), ...tries)).toEqual([]);
  });

  it("reaching a bug sooner than slower machines do", async () => {
    expect(await blamed(pool((machine) => ({ exitCode: 1, seconds: machine === 0 ? 250 : 350 })))).toEqual([]);
  });

  it("being the only machine", async () => {
    expect(await blamed(cluster(1, 80, (proc) => (proc < 40 ? {} : { ...FAILS_FAST, at: T0 + 5 * HOUR })))).toEqual([]);
  });

  it("a fault of its whole site, which is a finding about the site", async () => {
    const { findings } = await diagnosed(
      log(pool((machine) => (machine < 4 ? { site: "Bad", ...FAILS_FAST } : { site: "Good" }))),
    );
    expect(findings).toMatchObject([
      { kind: "black-hole-site", subject: "Bad", fastFailures: 48, machines: ["wn0", "wn1", "wn2", "wn3"] },
    ]);
  });
});
