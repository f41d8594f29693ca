import { describe, expect, it, onTestFinished } from "vitest";
import { distributions } from "../../lib/questions/distributions.ts";
import { siteReport } from "../../lib/questions/report.ts";
import { usage } from "../../lib/questions/usage/usage.ts";
import { updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { dice } from "../simulation/random.ts";
import { execute, logText, submit, terminate } from "../support/condor-log.ts";
import { record, T0 } from "../support/pbs.ts";
import { read } from "../support/read.ts";
import { startService } from "../support/service.ts";

const [HOUR, DAY] = [3600, 86_400];
const NOW = Date.UTC(2026, 0) / 1000;
const at = (iso: string) => Date.parse(iso) / 1000;

/** Accounting for jobs of one run each, with `start` and `end` in epoch seconds. A job with no end still runs. */
function accounting(jobs) {
  const lines = jobs.flatMap(({ start, end, cores = 1, gpus, exit = 0, user = "ann", group = "physics" }, id) => {
    const values = { user, group, queue: "batch", ctime: start - T0, start: start - T0, exec_host: `n1/0*${cores}` };
    if (gpus) values["Resource_List.ngpus"] = gpus;
    const ended = { ...values, end: end - T0, exit, wall: end - start };
    const begun = [[start, record(start - T0, "S", `${id}.hub`, values)]];
    return end ? [...begun, [end, record(end - T0, "E", `${id}.hub`, ended)]] : begun;
  });
  return lines
    .sort(([a], [b]) => a - b)
    .map(([, line]) => line)
    .join("");
}

async function asker(files) {
  const { dataset } = await read(files);
  return Object.assign((query = {}) => usage(dataset, ["local"], NOW, query), { dataset });
}

const random = dice(7);
const JOBS = Array.from({ length: 150 }, () => {
  const start = T0 + random.between(0, 50 * DAY);
  const end = start + random.between(1, random.pick([600, 3 * DAY, 35 * DAY]));
  const owner = { user: random.pick(["ann", "bo", "cy"]), group: random.pick(["physics", "biology"]) };
  return {
    start,
    end,
    cores: random.between(1, 64),
    gpus: random.pick([0, 0, 2]),
    exit: random.pick([0, 0, 1, 271]),
    ...owner,
  };
});

const hoursWithin = (jobs, units, from = -Infinity, to = Infinity) =>
  jobs.reduce((sum, job) => sum + job[units] * Math.max(0, Math.min(job.end, to) - Math.max(job.start, from)), 0) /
  HOUR;

describe("prorating", () => {
  it("charges each window exactly the time within it", async () => {
    const ask = await asker({ log: accounting(JOBS) });
    for (let trial = 0; trial < 20; trial++) {
      const start = T0 + 900 * random.between(0, 6000);
      const [from, to] = [start, start + 900 * random.pick([1, 7, 100, 3000])].map((time) =>
        random.chance(0.2) ? undefined : time,
      );
      const { total } = await ask({ from, to, prorate: true, user: "bo" });
      const own = JOBS.filter(({ user }) => user === "bo");
      expect(total).toMatchObject({
        coreHours: hoursWithin(own, "cores", from, to),
        gpuHours: hoursWithin(own, "gpus", from, to),
      });
    }
  });

  it.each([
    ["Asia/Kathmandu", "2025-04-01T00:00+05:45", "2025-05-01T00:00+05:45"],
    ["Australia/Lord_Howe", "2025-04-01T00:00+11:00", "2025-05-01T00:00+10:30"],
  ])("splits months at midnight in %s", async (timezone, from, to) => {
    const ask = await asker({ log: accounting(JOBS) });
    const { usage: months, total } = await ask({ by: "month", timezone, prorate: true });
    expect(months.map(({ name }) => name)).toEqual(["2025-03", "2025-04", "2025-05"]);
    expect(months[1].coreHours).toBe(hoursWithin(JOBS, "cores", at(from), at(to)));
    expect(total.coreHours).toBe(hoursWithin(JOBS, "cores"));
    expect((await ask({ month: "2025-04", timezone, prorate: true })).total.coreHours).toBe(months[1].coreHours);
  });

  it("charges a month in which a run neither starts nor ends, and says what still runs", async () => {
    const start = at("2025-03-31T00:00Z");
    const ask = await asker({
      log: accounting([
        { start, end: at("2025-05-02T00:00Z") },
        { start, user: "bo" },
      ]),
    });
    const answer = await ask({ month: "2025-04", prorate: true, capacity: 4 });
    expect(answer).toMatchObject({
      usage: [{ name: "ann", jobs: 0, coreHours: 720 }],
      utilisation: { coreShare: 0.25 },
    });
    expect(answer.caveats.map(({ kind }) => kind)).toContain("running-jobs");
    expect(await ask({ month: "2025-04", capacity: 4 })).toMatchObject({ usage: [], utilisation: { coreShare: 0.25 } });
  });
});

describe("a month that the logs cover in part", () => {
  const APRIL = at("2025-04-01T00:00Z");
  const range = (first, last, step = 1) =>
    Array.from({ length: (last - first) / step + 1 }, (_, n) => first + n * step);
  /** A job at noon on each of these days of April, which may lie outside it. */
  const jobsOn = (days, hour = 12) =>
    days.map((day) => APRIL + (day - 1) * DAY + hour * HOUR).map((start) => ({ start, end: start + 600 }));
  const eventLog = (jobs) =>
    logText(
      jobs.flatMap(({ start, end }, n) => [
        submit(`${n + 1}.0`, start),
        execute(`${n + 1}.0`, start),
        terminate(`${n + 1}.0`, end),
      ]),
    );
  const query = { month: "2025-04", by: "system", system: "all" };
  const said = ({ caveats }) =>
    caveats.map(({ kind, message }) => `${kind} ${/\w+ logs cover only \S+ to [\d-]+/.exec(message)}`);

  it.each([
    ["all its days", range(1, 30), null],
    ["every fifth day, as a quiet cluster's do", range(3, 28, 5), null],
    ["the months around it", [-5, 40], null],
    ["all but its first day", range(2, 35), "2025-04-02 to 2025-05-05"],
    ["all but its last day", range(-3, 29), "2025-03-28 to 2025-04-29"],
    ["none of it", range(100, 101), "2025-07-09 to 2025-07-10"],
  ])("is told from logs of %s", async (_, days, span) => {
    for (const [system, write] of Object.entries({ pbs: accounting, condor: eventLog })) {
      const ask = await asker({ log: write(jobsOn(days)) });
      const own = said(await ask(query)).filter((text) => text.startsWith("partial-month"));
      expect(own).toEqual(span ? [`partial-month ${system} logs cover only ${span}`] : []);
    }
  });

  it("goes by local days, by any record of PBS, and only up to now", async () => {
    const lateEvenings = await asker({ log: eventLog(jobsOn(range(1, 30), 22)) });
    expect(said(await lateEvenings(query))).toEqual([]);
    expect(said(await lateEvenings({ ...query, timezone: "Asia/Kolkata" }))).toHaveLength(1);
    const { dataset } = await asker({
      log: accounting([{ start: APRIL + HOUR, end: APRIL + DAY + HOUR }, ...jobsOn(range(2, 10))]),
    });
    expect(said(await usage(dataset, ["local"], APRIL + 10 * DAY, query))).toEqual([]);
  });

  it("is told for each system, by the service too, but not for one that closed long before", async () => {
    const files = { accounting: accounting(jobsOn(range(1, 30))), "job.log": eventLog(jobsOn(range(1, 12))) };
    const expected = ["partial-month condor logs cover only 2025-04-01 to 2025-04-12"];
    expect(said(await (await asker(files))(query))).toEqual(expected);
    const service = await startService();
    onTestFinished(() => service.stop());
    for (const [path, text] of Object.entries(files)) await service.upload("hub", path, text, { timezone: "UTC" });
    await service.upload("closed", "job.log", eventLog(jobsOn([-60])), { timezone: "UTC" });
    await service.caughtUp();
    expect(said(await service.get(`/v1/usage?${new URLSearchParams(query)}`))).toEqual(expected);
  });
});

it("lists lost time by cause, the costliest first", async () => {
  const ran = (exit, cores) => ({ start: T0, end: T0 + HOUR, exit, cores });
  const ask = await asker({ log: accounting([ran(0, 50), ran(1, 2), ran(1, 3), ran(265, 8), ran(2, 1)]) });
  expect(await ask({ causes: 2 })).toMatchObject({
    causeCount: 3,
    lostByCause: [
      { outcome: "failed", cause: "signal 9", runs: 1, coreHours: 8 },
      { outcome: "failed", cause: "exit code 1", runs: 2, coreHours: 5 },
    ],
  });
});

it.each([
  [{ by: "user,group,queue" }, /one or two/],
  [{ by: "user,user" }, /one or two/],
  [{ month: "2025-13" }, /not a month/],
  [{ month: "2025-03", from: T0 }, /cannot be given with/],
  [{ month: "2025-03", timezone: "Mars" }, /not a time zone/],
  [{ from: T0 + 60 }, /quarter of an hour/],
])("refuses %j", async (query, message) => {
  await expect((await asker({ log: accounting(JOBS.slice(0, 1)) }))(query)).rejects.toThrow(message);
});

it("filters the report and the distributions by owner, and says which jobs name none", async () => {
  const unnamed = logText([submit("1.0", T0), execute("1.0", T0 + 60), terminate("1.0", T0 + 660)]);
  const { dataset } = await asker({ log: accounting(JOBS), "job.log": unnamed });
  const alone = (await asker({ log: accounting(JOBS.filter(({ user }) => user === "cy")) })).dataset;
  const report = await siteReport(dataset, ["local"], { user: "cy" });
  const { counts, total, sites } = await siteReport(alone, ["local"]);
  expect(report).toMatchObject({ counts, total, sites, machines: [] });
  expect(report.caveats.map(({ kind }) => kind)).toContain("no-users");
  expect(total.coreHours).toBe(
    hoursWithin(
      JOBS.filter(({ user }) => user === "cy"),
      "cores",
    ),
  );
  expect((await distributions(dataset, ["local"], { user: "cy" })).total).toEqual(
    (await distributions(alone, ["local"])).total,
  );
});

it("answers in the service as it does offline, and knows a host's stated capacity", async () => {
  const service = await startService();
  onTestFinished(() => service.stop());
  const log = accounting(JOBS.slice(0, 25));
  await service.upload("local", "log", log, { timezone: "UTC" });
  await service.caughtUp();
  const ask = await asker({ log });
  for (const query of [
    { by: "month,group", timezone: "Asia/Kathmandu", prorate: true },
    { by: "site,user", month: "2025-04", timezone: "America/St_Johns" },
    { from: T0 + 20 * DAY + 900, prorate: true, capacity: 500 },
  ]) {
    const { caveats: _, ...expected } = await ask(query);
    expect(await service.get(`/v1/usage?${new URLSearchParams(query)}`)).toMatchObject(expected);
  }
  const { series } = await service.get("/v1/report/series?step=hour&group=physics");
  expect(series.map(({ from }) => from)).toEqual(
    [...new Set(JOBS.slice(0, 25).flatMap(({ group, end }) => (group === "physics" ? end - (end % HOUR) : [])))].sort(),
  );
  await updateHostSettings(service.services, "local", (settings) => ({ ...settings, cores: 500 }));
  expect((await service.get("/v1/usage")).utilisation).toEqual((await ask({ capacity: 500 })).utilisation);
});
