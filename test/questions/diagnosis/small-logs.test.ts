import { describe, expect, it } from "vitest";
import { execute, hold, submit, T0, terminate } from "../../support/condor-log.ts";
import { accounting, cluster, DAY, diagnosed, FAILS_FAST, findingsIn, job, log, pbsJob, subjects } from "./support.ts";

const places = async (text) =>
  (await diagnosed(text)).findings.flatMap(({ kind, subject }) => (/^(black-hole|site)/.test(kind) ? subject : []));

/** `failures` jobs fail on "bad", and `each` succeed on each peer, the failures first, last or spread among them. */
function runs(failures, peers, each, order) {
  const bad = Array.from({ length: failures }, (_, n) => ({ machine: "bad", rank: n / failures, ...FAILS_FAST }));
  const good = Array.from({ length: peers * each }, (_, n) => ({ machine: `ok${n % peers}`, rank: n / peers / each }));
  const all = order === "last" ? [...good, ...bad] : [...bad, ...good];
  return order === "spread" ? all.sort((a, b) => a.rank - b.rank) : all;
}

const condor = (idOf, optionsOf) => (all) =>
  log(...all.map((run, n) => job(idOf(n, run), { ...run, ...optionsOf(n, run) })));
const inOne = (n) => `7.${n}`;
const single = (n) => `${n + 1}.0`;
const pbs = (gap) => (all) =>
  accounting(
    all.map(({ machine, exitCode }, n) =>
      pbsJob(`${n + 1}.pbs`, { at: n * gap, node: machine, ...(exitCode && { exit: 1, wall: 3 }) }),
    ),
  );

const LAYOUTS = {
  "one cluster": condor(inOne, () => ({})),
  "one cluster at one site": condor(inOne, (n) => ({ at: T0 + 30 * n, site: "A" })),
  "one cluster at two sites": condor(inOne, (_, { machine }) => ({ site: /bad|ok0/.test(machine) ? "A" : "B" })),
  "a site for each machine": condor(inOne, (_, { machine }) => ({ site: `at-${machine}` })),
  "a cluster a job": condor(single, (n) => ({ at: T0 + n })),
  "a cluster a job, a minute apart": condor(single, (n) => ({ at: T0 + 60 * n })),
  "a cluster a job, five minutes apart": condor(single, (n) => ({ at: T0 + 300 * n })),
  "a cluster a job, an hour apart": condor(single, (n) => ({ at: T0 + 3600 * n - 3 * DAY })),
  "a log of years ago": condor(inOne, () => ({ at: T0 - 3000 * DAY })),
  PBS: pbs(1),
  "PBS, two minutes apart": pbs(120),
};

const SHAPES = [
  [10, 3, 1],
  [10, 10, 1],
  [12, 4, 5],
  [30, 3, 1],
  [30, 10, 3],
].flatMap((shape) => ["first", "last", "spread"].map((order) => [...shape, order]));

describe.each(Object.entries(LAYOUTS))("in %s", (_, write) => {
  it("one machine that fails every job is named, and nothing else", async () => {
    for (const shape of SHAPES) expect(await places(write(runs(...shape))), String(shape)).toEqual(["bad"]);
  });

  it("a bug that fails everywhere blames no machine, though one takes most of it", async () => {
    for (const shape of SHAPES) {
      expect(await places(write(runs(...shape).map((run) => ({ ...run, ...FAILS_FAST })))), String(shape)).toEqual([]);
    }
  });

  it("two unlucky jobs, or a machine with no peers, blame none", async () => {
    expect(await places(write(runs(2, 10, 5, "spread")))).toEqual([]);
    expect(await places(write(runs(30, 0, 0, "first")))).toEqual([]);
  });
});

it("a machine that took a whole cluster is named if it never ran anything well, and its user's other jobs do", async () => {
  const good = cluster(1, 20, (proc) => ({ machine: `ok${proc % 5}`, user: "ann" }));
  const eaten = (user) => cluster(2, 15, () => ({ machine: "bad", user, ...FAILS_FAST }));
  expect(await places(log(good, eaten("ann")))).toEqual(["bad"]);
  expect(await places(log(good, eaten("bob")))).toEqual([]);
  expect(await places(log(good, eaten("ann"), job("3.0", { machine: "bad", user: "ann" })))).toEqual([]);
});

it.each([2, 3])("%i machines that are a whole site and fail everything are each named", async (size) => {
  const text = log(
    cluster(1, 96, (proc) => ({
      machine: `wn${proc % 8}`,
      site: "B",
      ...(proc % 8 < size && { site: "A", ...FAILS_FAST }),
    })),
  );
  expect((await places(text)).sort()).toEqual(["wn0", "wn1", "wn2"].slice(0, size));
});

describe("single jobs that fail one after another on one of 20 machines", () => {
  const sound = (endOf) =>
    Array.from({ length: 40 }, (_, n) => job(single(n), { machine: `wn${n % 20}`, seconds: endOf(n) }));
  const failing = Array.from({ length: 60 }, (_, n) => [
    submit(single(40 + n), T0),
    execute(single(40 + n), T0 + 1900 + 100 * n, { machine: "wn0" }),
    terminate(single(40 + n), T0 + 1990 + 100 * n, { exitCode: 1 }),
  ]);

  it("are bound to it if they wait for it while the others stand idle", async () => {
    expect(await findingsIn(log(...sound(() => 1800), ...failing), "black-hole")).toEqual([]);
  });

  it("are its victims if the others are busy meanwhile", async () => {
    expect(await places(log(...sound((n) => (n % 20 === 0 ? 1800 : 9000)), ...failing))).toEqual(["wn0"]);
  });
});

it("a black hole is found beside a user's bug, in a cluster or in single jobs", async () => {
  for (const idOf of [(n) => `9.${n}`, (n) => `${100 + n}.0`]) {
    const bug = runs(12, 4, 3, "spread").flatMap((run, n) => job(idOf(n), { ...run, ...FAILS_FAST, user: "bob" }));
    const sound = runs(10, 4, 3, "spread").flatMap((run, n) => job(inOne(n), { ...run, user: "ann" }));
    expect(await places(log(bug, sound))).toEqual(["bad"]);
  }
});

it("a handful of holds are grouped by cause, whatever their machines, files and numbers", async () => {
  const reasons = [
    [
      34,
      0,
      (n) =>
        `Error from slot1_${n}@wn${n}.example.org: Job has gone over memory limit of ${n}024 megabytes. Peak usage: ${n}311 megabytes.`,
    ],
    [
      13,
      2,
      (n) =>
        `Transfer input files failure at access point submit${n} while sending files to execution point slot${n}@node${n}. Details: reading from file /home/${"abc"[n - 1]}/in.dat: (errno 2) No such file or directory`,
    ],
    [
      12,
      2,
      (n) =>
        `Error from slot1@${["ant", "bee", "cat"][n - 1]}: STARTER at 10.0.0.${n} failed to send file(s) to <10.0.1.${n}:961${n}>: error reading from /scratch/dir_${n}/out: (errno 2)`,
    ],
    [
      14,
      2,
      (n) => `Cannot access initial working directory /${["ant", "bee", "cat"][n - 1]}/run: No such file or directory`,
    ],
    [
      6,
      2,
      (n) =>
        `Error from slot1@wn${n}: Failed to execute '/home/x/${["ant", "bee", "cat"][n - 1]}' with arguments ${"abc"[n - 1]} ${n}: (errno=2: 'No such file or directory')`,
    ],
    [1, 0, (n) => `via condor_hold (by user ${["ann", "bob", "cho"][n - 1]})`],
  ];
  const events = reasons.flatMap(([code, subcode, reasonOf], at) =>
    [1, 2, 3].flatMap((n) => [
      submit(`${at + 1}.${n}`, T0),
      hold(`${at + 1}.${n}`, T0 + n, { code, subcode, reason: reasonOf(n) }),
    ]),
  );
  const held = await findingsIn(log(events), "held");
  expect(held.map(({ holdCode, jobs }) => [holdCode, jobs]).sort()).toEqual(reasons.map(([code]) => [code, 3]).sort());
});

it.each([inOne, single])("a handful of jobs that ask for far too much memory get a smaller request", async (idOf) => {
  const jobs = [180, 200, 210].map((memoryMb, n) =>
    job(idOf(n), { memoryMb, requestedMb: 8192, at: T0 - 900 * DAY + n * 3600 }),
  );
  const findings = await findingsIn(log(...jobs), "memory-over-request");
  expect(findings).toMatchObject([{ jobs: 3, requestedMb: 8192, suggestedMb: 256 }]);
  expect(subjects(findings)[0]).toMatch(/^(cluster 7|jobs like)/);
});

it("in a log with no names, sound clusters do not hide one that wastes memory or one that fails", async () => {
  const using = (id, count, memoryMb, more) => cluster(id, count, () => ({ memoryMb, requestedMb: 8192, ...more }));
  const { findings } = await diagnosed(log(using(1, 30, 7000), using(2, 6, 200), using(3, 12, 7000, FAILS_FAST)));
  expect(findings).toMatchObject([
    { kind: "memory-over-request", subject: "cluster 2", jobs: 6, suggestedMb: 256 },
    { kind: "failing-jobs", subject: "cluster 3", jobs: 12, failedJobs: 12 },
  ]);
});
