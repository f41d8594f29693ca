import { describe, expect, it } from "vitest";
import { CONDOR_CLUSTERS } from "../../../lib/systems/condor/entities.ts";
import {
  clusterRemove,
  clusterSubmit,
  event,
  evict,
  execute,
  hold,
  imageSize,
  jobAd,
  logText,
  release,
  remove,
  submit,
  T0,
  terminate,
} from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";
import { jobsIn, parse } from "./support.ts";

const ID = "7.0";
const codes = (...list) =>
  list.map((code, step) => (code === 5 ? terminate(ID, T0 + step) : event(code, ID, T0 + step)));

describe("states", () => {
  it.each([
    [[0], "Wait"],
    [[0, 27], "Idle"],
    [[0, 1, 17], "Running"],
    [[0, 1, 10, 22, 21, 33, 40, 16], "Running"],
    [[0, 40], "Wait"],
    [[0, 1, 2], "Wait"],
    [[0, 1, 7], "Wait"],
    [[0, 1, 24], "Wait"],
    [[0, 1, 12, 4], "Held"],
    [[0, 12, 13], "Idle"],
    [[0, 1, 13], "Running"],
    [[1, 0], "Running"],
    [[0, 1, 5, 9, 12, 1], "Completed"],
    [[0, 1, 9, 5], "Removed"],
  ])("after the codes %j a job is %s", async (list, state) => {
    expect(await jobsIn(codes(...list))).toMatchObject([{ state }]);
  });

  it("makes no job of other codes, of headers or of NOOP nodes", async () => {
    const events = [
      ...codes(6, 40, 16, 99),
      jobAd(submit(ID, T0), { GLIDEIN_Site: "A" }),
      submit("0.2147483647", T0),
      submit("5.-1", T0),
      event(8, "-1.-1", T0),
    ];
    const result = await parse(events);
    expect(result.jobs).toEqual({});
    expect(result).toMatchObject({ events: 8, hasPendingJobs: false, jobFailed: false });
    expect(result.eventCounts).toEqual({ "000": 2, "006": 1, "008": 1, "016": 1, "028": 1, "040": 1, "099": 1 });
  });

  it("keeps a job's whole story", async () => {
    const start = execute(ID, T0 + 100, { machine: "a.example.org" });
    const [job] = await jobsIn([
      submit(ID, T0, { dagNode: "merge" }),
      start,
      jobAd(start, {
        GLIDEIN_Site: "A",
        Owner: "bo",
        AcctGroup: "cms",
        ProjectName: "higgs",
        JobBatchName: 'night "2"',
      }),
      imageSize(ID, T0 + 110, 2_148_299_648, { memoryMb: 2100 }),
      evict(ID, T0 + 400, { cpuSeconds: 250, memoryMb: 2100 }),
      hold(ID, T0 + 401, { reason: "over the limit ... again", code: 34, subcode: 102 }),
      release(ID, T0 + 1000),
      execute(ID, T0 + 1050, { site: "B", machine: "b.example.org" }),
      imageSize(ID, T0 + 1060, 5000),
      terminate(ID, T0 + 2050, { signal: 11, cpuSeconds: 90_061, memoryMb: 3000, requestedMb: 4096, cpus: 0.93 }),
    ]);
    const { runs, changes, ...row } = job;
    expect(row).toEqual({
      ...{
        host: "local",
        gpusRequested: null,
        waitReason: null,
        estimatedStart: null,
        system: "condor",
        id: ID,
        state: "Completed",
        since: T0 + 2050,
        exitCode: null,
        exitSignal: 11,
      },
      ...{ submitted: T0, started: T0 + 100, ended: T0 + 2050, starts: 2, site: "B", machine: "b.example.org" },
      ...{ user: "bo", group: "cms", account: "higgs", queue: null, name: 'night "2"', dagNode: "merge" },
      ...{ holdReason: "over the limit ... again", holdCode: 34, holdSubcode: 102, imageSizeKb: 5000 },
      ...{ memoryUsedMb: 3000, memoryRequestedMb: 4096, cpusUsed: 0.93, cpusRequested: 1, cpuSeconds: 90_061 },
      ...{ queuedSeconds: 151, runningSeconds: 1300, heldSeconds: 599 },
    });
    expect(changes.map(({ state, at }) => `${state} ${at - T0}`).join()).toBe(
      "Wait 0,Running 100,Wait 400,Held 401,Idle 1000,Running 1050,Completed 2050",
    );
    expect(runs).toMatchObject([
      { site: "A", outcome: "held", seconds: 300, waitedSeconds: 100, imageSizeKb: 2_148_299_648 },
      { site: "B", outcome: "failed", seconds: 1000, waitedSeconds: 51, imageSizeKb: 5000, exitSignal: 11 },
    ]);
  });
});

describe("runs", () => {
  const start = [submit(ID, T0), execute(ID, T0 + 10, { site: "A" })];

  it.each([
    ["an eviction", [evict(ID, T0 + 70)], "evicted"],
    ["a failed reconnection and its eviction", [event(24, ID, T0 + 70), evict(ID, T0 + 71)], "evicted"],
    ["a shadow exception and its hold", [event(7, ID, T0 + 70), hold(ID, T0 + 72)], "held"],
    ["an eviction and its removal", [evict(ID, T0 + 70), remove(ID, T0 + 70)], "removed"],
    ["an eviction and a hold much later", [evict(ID, T0 + 70), hold(ID, T0 + 200)], "evicted"],
    ["a hold and then a removal", [evict(ID, T0 + 70), hold(ID, T0 + 70), remove(ID, T0 + 71)], "held"],
    ["a hold alone", [hold(ID, T0 + 70)], "held"],
    ["a retry, even after exit code 0", [evict(ID, T0 + 70, { exitCode: 0 }), hold(ID, T0 + 70)], "requeued"],
  ])("books once a run ended by %s", async (_name, ending, outcome) => {
    const [job] = await jobsIn([...start, ...ending]);
    expect(job).toMatchObject({ exitCode: null, runs: [{ site: "A", seconds: 60, outcome }] });
  });

  it("drops a run whose end is unknown, and passes no site on to the next", async () => {
    const { sites, jobs } = await parse([...start, execute(ID, T0 + 100), terminate(ID, T0 + 130)]);
    expect(jobs[ID].runs).toMatchObject([
      { end: null, outcome: null },
      { site: null, waitedSeconds: null },
    ]);
    expect(Object.keys(sites)).toEqual(["other"]);
    expect(sites.other).toMatchObject({ goodJobs: 1, goodSeconds: 30 });
  });

  it("books an exit with no start, or before its start, as 0 seconds", async () => {
    const jobs = await jobsIn([terminate("1.0", T0), execute("2.0", T0), terminate("2.0", T0 - 30)]);
    expect(jobs.map(({ runs }) => runs)).toMatchObject([[{ start: null, seconds: 0 }], [{ start: T0, seconds: 0 }]]);
  });

  it("gives the host's site to runs that name none", async () => {
    const [job] = await jobsIn([...start, evict(ID, T0 + 20), execute(ID, T0 + 30)], { site: "Campus" });
    expect(job.runs.map(({ site }) => site)).toEqual(["A", "Campus"]);
  });

  it.each(["text", "xml", "json"])("takes the first usable site attribute, in any case, from %s", async (encoding) => {
    const siteAfter = async (attributes) =>
      (await jobsIn(logText([...start, jobAd(start[1], attributes)], { encoding })))[0].site;
    expect(await siteAfter({ JOB_GLIDEIN_Site: "C", glidein_site: "B", MachineAttrGLIDEIN_Site0: "Unknown" })).toBe(
      "B",
    );
    expect(await siteAfter({ MATCH_EXP_JOB_GLIDEIN_Site: "__proto__", JOB_GLIDEIN_Site: "$$(GLIDEIN_Site:x)" })).toBe(
      "__proto__",
    );
    expect(await siteAfter({ GLIDEIN_Site: "", GLIDEIN_SiteWMS: "X", JOB_GLIDEIN_Site: 3 })).toBe("A");
  });
});

describe("a reused id", () => {
  const first = [submit(ID, T0), execute(ID, T0 + 1), terminate(ID, T0 + 11)];

  it("is a new job once the first is over, and both are booked", async () => {
    const events = [...first, submit(ID, T0 + 500)];
    expect((await jobsIn(events)).map(({ state }) => state)).toEqual(["Completed", "Wait"]);
    expect(await parse(events)).toMatchObject({ jobs: { [ID]: { state: "Wait" } }, sites: { other: { goodJobs: 1 } } });
  });

  it("is the same job while that is not over, if its submit comes late, or if the submit is repeated", async () => {
    expect(await jobsIn([submit(ID, T0), submit(ID, T0 + 5)])).toMatchObject([{ submitted: T0 }]);
    expect(await jobsIn([terminate(ID, T0), submit(ID, T0 + 5)])).toMatchObject([
      { submitted: T0 + 5, state: "Completed" },
    ]);
    expect(await jobsIn([...first, ...first])).toEqual(await jobsIn(first));
  });
});

describe("verdicts", () => {
  const failed = [submit(ID, T0), terminate(ID, T0 + 1, { exitCode: 2 }), remove("7.1", T0)];

  it.each([
    ["all failed or were removed", failed, false, true],
    ["one succeeded", [...failed, terminate("7.2", T0)], false, false],
    ["one is held", [...failed, hold("7.2", T0)], true, false],
    ["a cluster has more to make", [clusterSubmit(7, T0), ...failed], true, false],
    ["that cluster is done", [clusterSubmit(7, T0), ...failed, clusterRemove(7, T0 + 9)], false, true],
  ])("when %s", async (_name, events, hasPendingJobs, jobFailed) => {
    expect(await parse(events)).toMatchObject({ hasPendingJobs, jobFailed });
  });

  it("keeps a file active for an open cluster, until any file holds its end", async () => {
    const activeFiles = async (files) =>
      [...(await read(files)).items(CONDOR_CLUSTERS)].flatMap((cluster) => CONDOR_CLUSTERS.status(cluster).activeFiles);
    const old = logText([clusterSubmit(7, T0)]);
    expect(await activeFiles({ "EventLog.old": old })).toEqual(["EventLog.old"]);
    expect(await activeFiles({ "EventLog.old": old, EventLog: logText([clusterRemove(7, T0)]) })).toEqual([]);
  });
});
