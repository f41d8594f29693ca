import { describe, expect, it } from "vitest";
import { generalReason } from "../../../lib/core/evidence/hold-reasons.ts";
import { evict, execute, hold, release, submit, T0, terminate } from "../../support/condor-log.ts";
import { crabLog, FAILED, FINISHED, SUBMITTED, TASK } from "../../support/crab.ts";
import { record } from "../../support/pbs.ts";
import { workflowFiles } from "../../support/workflow.ts";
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

it("finds nothing in healthy jobs", async () => {
  const text = log(
    cluster(1, 50, (proc) => ({ machine: `wn${proc % 5}`, memoryMb: 1500, exitCode: proc === 7 ? 1 : 0 })),
  );
  expect(await diagnosed(text)).toMatchObject({
    findings: [],
    total: 0,
    windows: [{ system: "condor", from: T0 - 6 * DAY, to: T0 + DAY }],
  });
});

describe("the window", () => {
  const bug = (id, at) => cluster(id, 20, () => ({ at, user: `user${id}`, exitCode: 1 }));
  const text = log(bug(1, T0 - 20 * DAY), bug(2, T0));

  it("is the last week of the logs, however old they are", async () => {
    expect(subjects((await diagnosed(text, {}, T0 + 900 * DAY)).findings)).toEqual(["user2"]);
  });

  it("is not dragged along by a time in the future", async () => {
    expect(subjects((await diagnosed(text + log(job("9.0", { at: T0 + 400 * DAY })))).findings)).toEqual(["user2"]);
  });

  it("can be chosen, in whole days and within a limit", async () => {
    expect(subjects((await diagnosed(text, { from: T0 - 30 * DAY })).findings)).toEqual(["user1", "user2"]);
    expect(subjects((await diagnosed(text, { to: T0 - 15 * DAY })).findings)).toEqual(["user1"]);
    await expect(diagnosed(text, { from: T0 + 60 })).rejects.toThrow("whole day");
    await expect(diagnosed(text, { from: 0 })).rejects.toThrow("366 days");
  });
});

describe("a site", () => {
  /** Five days of 40 runs at each of two sites. */
  const days = (optionsOf) =>
    log(
      ...[4, 3, 2, 1, 0].map((ago) =>
        cluster(10 - ago, 80, (proc) => {
          const site = proc % 2 ? "A" : "B";
          return {
            at: T0 - ago * DAY,
            site,
            machine: `wn${proc % 8}`,
            ...optionsOf(site, ago === 0, Math.floor(proc / 2)),
          };
        }),
      ),
    );
  const jumps = async (text) => (await diagnosed(text)).findings.filter(({ kind }) => kind.endsWith("jump"));

  it("whose failures jump is compared with its own past", async () => {
    const text = days((site, today, n) => ({ exitCode: Number(n < (site === "A" && today ? 20 : 2)) }));
    expect(await jumps(text)).toMatchObject([
      {
        kind: "site-failure-jump",
        subject: "A",
        since: T0,
        runs: 40,
        lostRuns: 20,
        pastRate: 0.05,
        otherSitesRate: 0.05,
        hoursLost: 9,
      },
    ]);
  });

  it("whose evictions jump is told apart", async () => {
    const text = days((site, today, n) => ({ evicted: site === "B" && today && n < 24 }));
    expect(await jumps(text)).toMatchObject([
      {
        kind: "site-preemption-jump",
        subject: "B",
        rate: 0.6,
        sampleJobs: ["10.0", "10.10", "10.12"],
        pastRate: 0,
        hoursLost: 12,
      },
    ]);
  });

  it.each([
    ["has always been bad", (site, _, n) => ({ exitCode: Number(site === "A" && n < 20) })],
    ["fails more when every site does", (_, today, n) => ({ exitCode: Number(today && n < 30) })],
    ["has one black hole", (site, today, n) => site === "A" && today && n < 20 && { machine: "hole", ...FAILS_FAST }],
  ])("that %s has not jumped", async (_, optionsOf) => {
    expect(await jumps(days(optionsOf))).toEqual([]);
  });
});

describe("held jobs", () => {
  const held = (id, at, reason, code) => [submit(id, T0), hold(id, at, { reason, code })];

  it("are grouped by code and general reason, with their age and the oldest as samples", async () => {
    const missing = (n) => `Error from slot1_${n}@wn${n}.example.org: cannot read /data/run${n}/in.root: (errno 2)`;
    const text = log(
      ...[4, 3, 2, 1].map((n) => held(`1.${n}`, T0 + n * HOUR, missing(n), 13)),
      held("2.0", T0 + 9 * HOUR, missing(9), 12),
      held("3.0", T0 + HOUR, "released since", 1),
      release("3.0", T0 + 2 * HOUR),
    );
    expect(await findingsIn(text, "held")).toMatchObject([
      {
        subject: "Error from <slot>: cannot read <path>: (errno N)",
        holdCode: 13,
        jobs: 4,
        oldestSince: T0 + HOUR,
        oldestAgeHours: 11,
        meanAgeHours: 9.5,
        hoursLost: 38,
        sampleJobs: ["1.1", "1.2", "1.3"],
      },
      { holdCode: 12, jobs: 1, hoursLost: 3 },
      { holdCode: 1, jobs: 0, released: 1, hoursLost: 1 },
    ]);
  });

  it("in an old log grow older, but lose no more hours", async () => {
    const findings = await findingsIn(log(held("1.0", T0 + HOUR, "by hand", 1)), "held", T0 + 100 * DAY);
    expect(findings).toMatchObject([{ oldestAgeHours: 2399, hoursLost: 23 }]);
  });

  it.each([
    [
      "Failed to execute '/a/b_7/x.sh' with arguments 3 in.txt: no such file",
      "Failed to execute '<path>' with arguments <arguments>: no such file",
    ],
    [
      "STARTER at 10.0.0.7 failed to send file(s) to <192.0.2.1:9618?sock=x_1>",
      "STARTER at <host> failed to send file(s) to <host>",
    ],
    ["fetch of https://a.example.org/x?y=1 failed on wn-a.example.org.", "fetch of <url> failed on <host>."],
    ["Job held by ann on Wed May 21 10:02:11 2025", "Job held by ann on N N N N N"],
    ["out_12.root is 2.5 GB at 01/02/21 03:04:05, id 3fa9c01b77", "<path> is N GB at N N, id N"],
  ])("lose the variable parts of %s", (reason, general) => {
    expect(generalReason(reason)).toBe(general);
  });
});

describe("a request", () => {
  const of = (count, optionsOf) => log(cluster(7, count, optionsOf));

  it("for far too much memory gets a suggestion that covers the largest job", async () => {
    const [finding] = await findingsIn(
      of(20, (proc) => ({ requestedMb: 8192, memoryMb: 500 + 25 * proc })),
      "memory-over-request",
    );
    expect(finding).toMatchObject({
      subject: "cluster 7",
      jobs: 20,
      requestedMb: 8192,
      suggestedMb: 1280,
      jobsOverSuggested: 0,
      hoursLost: 8.44,
    });
    expect(finding.advice).toContain("request_memory = 1280");
  });

  it.each([
    ["a tenth of the jobs need it", (proc) => ({ memoryMb: proc < 2 ? 7000 : 500 })],
    ["the small jobs are those that failed", (proc) => (proc < 2 ? { memoryMb: 7000 } : { memoryMb: 5, exitCode: 1 })],
  ])("for memory is not too large if %s", async (_, optionsOf) => {
    expect(
      await findingsIn(
        of(20, (proc) => ({ requestedMb: 8192, ...optionsOf(proc) })),
        "memory-over-request",
      ),
    ).toEqual([]);
  });

  it("for too little memory is known by its holds, whatever use was last logged", async () => {
    const events = job("1.0", { evicted: true, requestedMb: 2048, memoryMb: 900, user: "ann", name: "fit_12" });
    const text = log(events, hold("1.0", events.at(-1).at, { reason: "over the memory limit", code: 34 }));
    expect(await findingsIn(text, "memory-under-request")).toMatchObject([
      { subject: "ann: fit_#", stoppedJobs: 1, suggestedMb: 3072, hoursLost: 0.5 },
    ]);
  });

  it("for a core that mostly waits is found, but not where nothing was measured", async () => {
    expect(
      await findingsIn(
        of(4, () => ({ cpuSeconds: 180 })),
        "low-cpu-efficiency",
      ),
    ).toMatchObject([{ jobs: 4, efficiency: 0.1, hoursLost: 1.8 }]);
    expect(
      await findingsIn(
        of(4, () => ({})),
        "low-cpu-efficiency",
      ),
    ).toEqual([]);
  });

  it("in PBS is judged for cores and for walltime", async () => {
    const jobs = (first, values) => [0, 1, 2].map((n) => pbsJob(`${first + n}.pbs`, values));
    const { findings } = await diagnosed(
      accounting([
        ...jobs(10, { jobname: "wide", cores: 16, wall: 3600, cpu: 7200 }),
        ...jobs(20, { jobname: "brief", "Resource_List.walltime": "24:00:00" }),
        ...jobs(30, { jobname: "long", "Resource_List.walltime": "02:00:00", wall: 7230, exit: -29 }),
      ]),
    );
    expect(findings).toMatchObject([
      { kind: "low-cpu-efficiency", subject: "ann: wide", requestedCpus: 16, suggestedCpus: 2, idleCoreHours: 42 },
      {
        kind: "walltime-under-request",
        subject: "ann: long",
        stoppedJobs: 3,
        suggestedSeconds: 10_800,
        hoursLost: 6.03,
      },
      { kind: "walltime-over-request", subject: "ann: brief", advice: expect.stringContaining("walltime=01:00:00") },
    ]);
  });
});

it("finds a job in a restart loop, but not one that got through after a few evictions", async () => {
  const restarts = (id, count) => [
    submit(id, T0),
    ...Array.from({ length: count }, (_, n) => [
      execute(id, T0 + n * HOUR + 1),
      evict(id, T0 + n * HOUR + 1801),
    ]).flat(),
  ];
  const text = log(
    restarts("1.0", 6),
    restarts("2.0", 6),
    execute("2.0", T0 + 7 * HOUR),
    terminate("2.0", T0 + 8 * HOUR),
    restarts("3.0", 4),
  );
  expect(await findingsIn(text, "restart-loop")).toMatchObject([
    { jobs: 1, lostRuns: 6, cause: "evicted", hoursLost: 3, sampleJobs: ["1.0"] },
  ]);
});

describe("a running job", () => {
  const content = log(submit("1.0", T0), execute("1.0", T0 + 60));
  const silent = (files, days = 3) => findingsIn(files, "silent-log", T0 + days * DAY);

  it("is suspect once its log has not changed for a day", async () => {
    const files = [{ path: "runs/job.log", content, modified: T0 + HOUR }];
    expect(await silent(files, 1)).toEqual([]);
    expect(await silent(files)).toMatchObject([
      { subject: "job.log", jobs: 1, silentSince: T0 + HOUR, sampleJobs: ["1.0"] },
    ]);
  });

  it("is suspect in a fresh copy of a log that ended weeks ago", async () => {
    expect(await silent([{ path: "job.log", content, modified: T0 + 30 * DAY }], 30)).toMatchObject([
      { silentSince: T0 + 60 },
    ]);
  });

  it.each([
    ["EventLog.old", content, "EventLog", log(submit("2.0", T0 + 3 * DAY))],
    [
      "acct/20250303",
      pbsJob("1.pbs").slice(0, 2).join(""),
      "acct/20250306",
      record(3 * DAY, "Q", "2.pbs", { queue: "batch" }),
    ],
  ])("in %s is not, while a later file carries the log on", async (path, content, laterPath, later) => {
    const old = { path, content, modified: T0 + HOUR };
    expect(await silent([old])).toHaveLength(1);
    expect(await silent([old, { path: laterPath, content: later, modified: T0 + 3 * DAY }])).toEqual([]);
  });
});

describe("a CRAB task", () => {
  const below = (memory, cpu, waste) => [
    "",
    "Summary of run jobs:",
    ` * Memory: 500MB min, ${memory}MB max, 700MB ave`,
    " * Runtime: 0:30:00 min, 2:00:00 max, 1:00:00 ave",
    ` * CPU eff: 10% min, 99% max, ${cpu}% ave`,
    ` * Waste: ${waste}`,
  ];
  const findingsOf = async (report) =>
    (await diagnosed({ "crab.log": crabLog([report]) }, {}, SUBMITTED + DAY)).findings;

  it("with failed jobs is explained by its commonest exit code", async () => {
    expect(await findingsOf({ ...FAILED, below: below(1900, 90, "40:30:00 (30% of total)") })).toMatchObject([
      {
        kind: "task-failures",
        subject: TASK,
        failedJobs: 12,
        exitCode: "50664",
        hoursLost: 40.5,
        command: expect.stringContaining("--maxjobruntime"),
      },
    ]);
  });

  it("that finished is judged by its run summary", async () => {
    const warnings = [
      "",
      "Warning: the max jobs memory is less than 70% of the task requested value (4000 MB), please request less.",
      "Warning: the max jobs runtime is less than 30% of the task requested value (1250 min), please request less.",
    ];
    expect(
      await findingsOf({ ...FINISHED, below: [...below(1000, 20, "50:00:00 (33% of total)"), ...warnings] }),
    ).toMatchObject([
      { kind: "low-cpu-efficiency", efficiency: 0.2, hoursLost: 80 },
      { kind: "memory-over-request", requestedMb: 4000, suggestedMb: 1200, hoursLost: 70 },
      { kind: "task-waste", hoursLost: 50 },
      { kind: "walltime-over-request", suggestedSeconds: 3 * HOUR },
    ]);
  });
});

it("finds the failed attempts of a workflow, and lets one quick retry pass", async () => {
  const workflow = (attempts) =>
    workflowFiles({
      name: "sweep",
      exit: 1,
      nodes: [
        { name: "a", attempts: [{}] },
        { name: "b", attempts },
      ],
    });
  expect(await findingsIn(workflow([{ exitCode: 2 }, { exitCode: 2 }]), "workflow-badput")).toMatchObject([
    { system: "pegasus", subject: "sweep", failedAttempts: 2, failedNodes: 1, sampleJobs: ["b"] },
  ]);
  expect(await findingsIn(workflow([{ exitCode: 2 }, {}]), "workflow-badput")).toEqual([]);
});
