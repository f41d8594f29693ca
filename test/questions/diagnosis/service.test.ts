import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { FINDING_KINDS } from "../../../lib/core/finding.ts";
import { distributions } from "../../../lib/questions/distributions.ts";
import { machineDetail } from "../../../lib/questions/machine.ts";
import { MAX_SITE_ROWS, metricFamilies } from "../../../lib/questions/metrics.ts";
import { metricsText } from "../../../lib/questions/metrics-text.ts";
import { folderWith, jobtrail, jobtrailJson } from "../../support/cli.ts";
import { hold, randomPool, release, submit, T0 } from "../../support/condor-log.ts";
import { crabLog, FAILED } from "../../support/crab.ts";
import { startAlerting } from "../../support/crab-alerts.ts";
import { MODIFIED, read } from "../../support/read.ts";
import { startService } from "../../support/service.ts";
import { workflowFiles } from "../../support/workflow.ts";
import { exampleLogs } from "./example-logs.ts";
import { accounting, cluster, DAY, diagnosed, FAILS_FAST, HOUR, job, log, pbsJob } from "./support.ts";

const NOW = MODIFIED + 2 * DAY;
const HOSTILE = 'a "b" \\ \u001b[31m <i>';

/** Ten jobs fail fast on `hole`, and thirty succeed elsewhere. */
const withHole = (id, at = T0, count = 40) =>
  cluster(id, count, (proc) => ({
    at,
    site: "A",
    machine: `wn${proc % 3}`,
    ...(proc % 4 === 1 && { machine: "hole", ...FAILS_FAST }),
  }));

describe("the service", () => {
  const holds = [1, 2, 3, 4, 5].flatMap((n) => [
    submit(`5.${n}`, T0),
    hold(`5.${n}`, T0 + n * HOUR, { reason: HOSTILE }),
  ]);
  const files = {
    "pool.log": randomPool({ jobs: 60, until: T0 + 2 * HOUR }).text,
    "hole.log": log(withHole(1)),
    "held.log": log(holds, release("5.1", T0 + 9 * HOUR), release("5.2", T0 + 9 * HOUR)),
    "accounting/20250303": accounting([1, 2, 3, 4].map((n) => pbsJob(`${n}.pbs`, { cores: 8, wall: HOUR, cpu: 600 }))),
    "crab.log": crabLog([FAILED]),
    ...workflowFiles({ exit: 1, nodes: [{ name: "a", attempts: [{ exitCode: 2 }] }] }),
  };
  let service;
  let offline;

  beforeAll(async () => {
    service = await startService({ now: () => NOW });
    // In two parts, so that what the first part posted has to be taken back.
    for (const share of [0.85, 1]) {
      for (const [path, text] of Object.entries(files)) {
        await service.upload("local", path, text.slice(0, text.indexOf("\n", share * text.length - 1) + 1), {
          mtime: MODIFIED,
        });
      }
      await service.caughtUp();
    }
    await service.upload("second", "job.log", log(withHole(1, T0, 8)));
    await service.caughtUp();
    offline = (await read(files)).dataset;
  });
  afterAll(() => service.stop());

  it("has the findings of the offline command, on one page or many", async () => {
    const expected = await diagnosed(files, {}, NOW);
    expect(new Set(expected.findings.map(({ system }) => system))).toEqual(
      new Set(["condor", "pbs", "pegasus", "crab"]),
    );
    expect(expected.counts).toMatchObject({ "black-hole": 1, "silent-log": 1 });
    expect(await service.get("/v1/diagnosis?host=local")).toEqual(expected);
    expect(await service.all("/v1/diagnosis?host=local&limit=3", "findings")).toEqual(expected.findings);
  });

  it("adds up the evidence of all hosts against a machine", async () => {
    expect((await service.get("/v1/diagnosis?kind=black-hole")).findings).toMatchObject([
      { subject: "hole", fastFailures: 12 },
    ]);
  });

  it("has the same distributions", async () => {
    expect(await service.get("/v1/distributions?host=local&step=hour")).toEqual(
      await distributions(offline, ["local"], { step: "hour" }),
    );
  });

  it("leads from a machine to its jobs", async () => {
    const machine = await service.get("/v1/machines/hole?host=local&step=hour");
    expect(machine).toEqual({
      ...(await machineDetail(offline, ["local"], NOW, "hole", { step: "hour" })),
      caveats: [],
    });
    expect(machine).toMatchObject({
      sites: ["A"],
      total: { badRuns: 10, badSeconds: 200 },
      series: [{ from: T0, badRuns: 10 }],
    });
    const [{ host, system, id }] = machine.sampleJobs;
    expect(await service.get(`/v1/jobs/${host}/${system}/${id}`)).toMatchObject({ machine: "hole", exitCode: 1 });
    expect((await service.request("/v1/machines/nowhere")).status).toBe(404);
    expect((await service.request("/v1/machines/hole?from=0")).status).toBe(400);
  });

  it("shows Prometheus the report's numbers, for a token and only its hosts", async () => {
    expect((await service.request("/metrics", null)).status).toBe(401);
    const lines = (await (await service.request("/metrics?host=local")).text()).split("\n");
    const { counts, total } = await service.get("/v1/report?host=local&system=condor");
    const [{ lastUpload }] = (await service.get("/v1/hosts")).hosts;
    expect(lines).toEqual(
      expect.arrayContaining([
        `jobtrail_host_last_upload_timestamp_seconds{host="local"} ${lastUpload}`,
        `jobtrail_jobs{host="local",system="condor",state="Held"} ${counts.Held}`,
        `jobtrail_run_seconds_total{host="local",system="condor",outcome="failed"} ${total.badSeconds}`,
        `jobtrail_job_duration_seconds_count{host="local",system="condor"} ${total.goodJobs + total.badJobs}`,
        'jobtrail_site_runs_total{host="local",system="condor",site="A",outcome="failed"} 10',
        'jobtrail_held_jobs{host="local",system="condor",code="1"} 3',
        'jobtrail_crab_tasks{host="local",state="WaitingForRecovery"} 1',
      ]),
    );
    expect(lines.filter((line) => line.includes('second"'))).toEqual([]);
  });

  it("gives the command the JSON that it gives for files, and log text stays text in a table", async () => {
    const args = ["diagnose", "--kind", "held", "--system", "condor", "--at", String(NOW)];
    const remote = await jobtrailJson([...args, "--host", "local"], { env: service.env });
    expect(remote).toEqual(await jobtrailJson([...args, folderWith(files)]));
    const { stdout } = await jobtrail(args, { env: service.env });
    expect(stdout).toContain('held: a "b" \\ \\u001b[Nm <i>');
  });
});

it("bounds the sites in /metrics, and keeps their names inside their labels", async () => {
  const jobs = Array.from({ length: MAX_SITE_ROWS + 5 }, (_, n) => job(`1.${n}`, { site: `Site${n}` }));
  const { dataset, host } = await read({ "job.log": log(...jobs) });
  const text = metricsText(await metricFamilies(dataset, [{ host, lastUpload: T0, pending: 0 }]));
  expect(text.match(/^jobtrail_site_runs_total.*"good"/gm)).toHaveLength(MAX_SITE_ROWS);
  expect(text).toContain("jobtrail_omitted_sites 5\n");
  expect(text).toContain(`jobtrail_runs_total{host="local",system="condor",outcome="good"} ${MAX_SITE_ROWS + 5}\n`);
  const series = ['a"} 1\nb\\', "c\u0001", "c\ud800"].map((site) => ({ labels: { site }, value: 1 }));
  expect(metricsText([{ name: "x", type: "gauge", help: "X.", series }])).toBe(
    '# HELP x X.\n# TYPE x gauge\nx{site="a\\"} 1\\nb\\\\"} 1\nx{site="c\ufffd"} 2\n',
  );
});

describe("findings as alerts", () => {
  const start = (findings) => startAlerting({ rules: { findings } }, {}, T0 + 2 * HOUR);

  it("are off by default", async () => {
    const service = await start({});
    await service.put("job.log", log(withHole(1)));
    expect(await service.alerts()).toEqual([]);
  });

  it("are told once, and again only after the quiet period and with new evidence", async () => {
    const service = await start({ enabled: true, kinds: ["black-hole"], quietHours: 6 });
    await service.put("held.log", log(submit("9.0", T0), hold("9.0", T0)));
    await service.put("job.log", log(withHole(1)));
    await service.pass(HOUR);
    expect(await service.alerts()).toMatchObject([
      { kind: "black-hole", subject: "hole", host: "lx", delivered: true },
    ]);
    await service.put("more.log", log(withHole(2, T0 + HOUR, 8)));
    await service.pass(HOUR);
    expect(await service.alerts()).toHaveLength(1);
    await service.pass(6 * HOUR);
    expect(await service.alerts()).toHaveLength(2);
    await service.pass(12 * HOUR);
    expect(await service.alerts()).toHaveLength(2);
  });

  it("are not raised by an upload of old logs", async () => {
    const service = await start({ enabled: true });
    await service.put("job.log", log(withHole(1, T0 - 30 * DAY)));
    await service.pass(HOUR);
    expect(await service.alerts()).toEqual([]);
  });
});

describe("the examples", () => {
  it("are what their generator writes", () => {
    for (const [path, text] of Object.entries(exampleLogs()))
      expect(readFileSync(`examples/grid/${path}`, "utf8")).toBe(text);
  });

  it("show every kind of finding, most core-hours lost first", async () => {
    const { findings, counts } = await jobtrailJson(["diagnose", "examples", "--at", "2027-06-01"]);
    expect(Object.keys(counts).sort()).toEqual(FINDING_KINDS.toSorted());
    const hours = findings.map(({ coreHoursLost }) => coreHoursLost);
    expect(hours).toEqual(hours.toSorted((a, b) => b - a));
  });
});
