import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TASKS } from "../../../lib/systems/crab/entities.ts";
import { logFormat, statusFormat } from "../../../lib/systems/crab/parse/formats.ts";
import { listTaskJobs } from "../../../lib/systems/crab/questions/task.ts";
import { UTC } from "../../../lib/util/zone.ts";
import {
  crabLog,
  FAILED,
  FINISHED,
  HOUR,
  logged,
  loggedProxyFailure,
  logRecord,
  RESUBMITTED,
  RUNNING,
  RUNNING_AGAIN,
  SUBMITTED,
  statusText,
  TASK,
} from "../../support/crab.ts";
import { detail, NOW, parsed, sourceOf } from "../../support/crab-read.ts";
import { read } from "../../support/read.ts";

const FILE = { path: "crab.log", zone: UTC, modified: SUBMITTED, latest: Number.POSITIVE_INFINITY };

/** All that a format emits and saves, when it is saved and opened again at each cut. */
function emitted(format, text: string, cuts: number[] = []) {
  const bytes = Buffer.from(text);
  const output = [];
  const saves = [];
  const sink = { fact: (kind, id, fact) => output.push([kind.name, id, fact]), problem: (p) => output.push(p) };
  let offset = 0;
  for (const cut of [...cuts, bytes.length]) {
    const reader = format.open(FILE, sink, saves.at(-1) ?? null);
    offset += reader.read(bytes.subarray(offset, cut), offset);
    saves.push(JSON.parse(JSON.stringify(reader.save())));
  }
  format.open(FILE, sink, saves.at(-1)).finish(bytes.subarray(offset), offset);
  return { output, saves };
}

const JOBS = {
  10: { State: "failed", Retries: 2, SiteHistory: ["T2_A", "T2_B"], Error: [8021, "Bad read\nof a file", {}] },
  9: { State: "running", StartTimes: [100, 200], WallDurations: [5, 60.5], ResidentSetSize: [2048], JobIds: ["7.0"] },
  "0-1": { State: "cooloff", SiteHistory: ["Unknown"], StartTimes: [] },
  2: { State: "" },
};

it("emits the same wherever a log is cut and the reader saved", () => {
  const log =
    crabLog([{ ...RUNNING, above: ["Warning:\tzwölf\n\tlines"], below: [JSON.stringify(JOBS)], closed: false }]) +
    loggedProxyFailure(SUBMITTED + 2 * HOUR) +
    logged(SUBMITTED + 3 * HOUR, statusText({ ...FAILED, closed: false }));
  const whole = JSON.stringify(emitted(logFormat, log).output);
  expect(JSON.parse(whole)).toHaveLength(7);
  for (let cut = 1; cut < log.length; cut += 3)
    expect(JSON.stringify(emitted(logFormat, log, [cut]).output)).toBe(whole);
});

describe("secrets", () => {
  const subject = "/DC=ch/DC=cern/OU=Users/CN=alice/CN=123456/CN=Alice SECRET Liddell";
  const signed = "https://s3.example.org/b?AWSAccessKeyId=SECRET&Signature=SECRET";
  const report = {
    server: "SUBMITFAILED",
    scheduler: null,
    above: [
      `Failure message from server:\tNo proxy for ${subject} in myproxy\n\t\tUpload to ${signed} failed`,
      "\t\theaders={'Set-Cookie': 'id=SECRET; Path=/'}",
      `Warning:\tissuer CN=Alice SECRET,OU=Users\nHold reason: '${subject}' expired`,
      `Output dataset:\t/A/B/USER\nOutput dataset DAS URL:\t${signed}`,
    ],
    below: [JSON.stringify({ 1: { State: "failed", Error: [1, `denied to ${subject}`, { dn: subject }] } })],
  };

  it("are in no fact, problem or saved state", () => {
    const text = statusText(report);
    const log =
      logRecord("DEBUG", SUBMITTED, `SECRET\nTask name: 250101_000000:SECRET_x\nStatus on the CRAB server: NEW`) +
      logged(SUBMITTED, text) +
      logRecord("ERROR", SUBMITTED, `Fatal error trying to connect to ${signed} as ${subject}`);
    const everyLine = [...log.matchAll(/\n/g)].map((match) => match.index + 1);
    for (const stored of [emitted(logFormat, log, everyLine), emitted(statusFormat, text)]) {
      expect(JSON.stringify(stored)).toContain("No proxy for");
      expect(JSON.stringify(stored)).not.toMatch(/SECRET|Liddell|123456/);
    }
  });

  it("are hidden without losing the category or the rest of the reason", async () => {
    expect((await parsed(statusText(report)))[0]).toMatchObject({
      failureCategory: "ProxyProblem",
      failureReason: expect.stringMatching(
        /^No proxy for \[hidden] Upload to https:\S+=\[hidden]\S* failed headers=\{'\[hidden]$/,
      ),
      holdReason: "'[hidden]' expired",
    });
  });
});

describe("per-job details", () => {
  const log = crabLog([{ ...RUNNING, below: [JSON.stringify(JOBS)] }, FAILED]);
  const jobsOf = async (query) => listTaskJobs((await read({ log })).dataset, ["local"], NOW, TASK, query);

  it("give each job's state and latest values, and outlast a later report without them", async () => {
    const { jobs, at } = await jobsOf({});
    expect(at).toBe(SUBMITTED + HOUR);
    expect(jobs).toMatchObject([
      { id: "0-1", state: "toRetry", site: null, started: null },
      { id: "2", state: "unknown", retries: null },
      { id: "9", state: "running", started: 200, wallSeconds: 60.5, memoryKb: 2048, condorId: "7.0" },
      { id: "10", site: "T2_B", siteHistory: ["T2_A", "T2_B"], exitCode: 8021, error: "Bad read of a file" },
    ]);
    expect((await detail({ log })).jobDetails.counts).toEqual({ toRetry: 1, unknown: 1, running: 1, failed: 1 });
  });

  it("can be asked for by state, and by page", async () => {
    expect((await jobsOf({ state: "failed" })).jobs.map(({ id }) => id)).toEqual(["10"]);
    const { next } = await jobsOf({ limit: 3 });
    expect(await jobsOf({ cursor: next })).toMatchObject({ jobs: [{ id: "10" }], next: null });
  });

  it.each([
    ["damaged", '{"1": {"State": "fail'],
    ["absurdly nested", `{"1": ${"[".repeat(400_000)}${"]".repeat(400_000)}}`],
  ])("are skipped and reported when %s", async (_, line) => {
    const content = statusText({ ...FAILED, below: [line] });
    expect((await parsed(content))[0]).toMatchObject({ failed: true, jobsTotal: 100, jobDetails: null });
    expect((await read({ content })).files[0].problems).toMatchObject([{ code: "bad-job-details" }]);
  });
});

it("reports a file with more tasks than any group has", async () => {
  const report = (n: number) => `Task name: t${n}\n${n % 10_000 ? "" : "Status on the CRAB server: NEW\n"}`;
  const content = Array.from({ length: 20_002 }, (_, n) => report(n)).join("");
  expect((await parsed(content)).map(({ taskName }) => taskName)).toEqual(["t0", "t10000"]);
  expect((await read({ content })).files[0]).toMatchObject({
    status: "partial",
    problems: [{ code: "too-many-tasks" }],
  });
});

it("stores little of very long lines and lists", async () => {
  const above = [`Warning: ${"/CN=".repeat(250_000)}`, `\t${" x".repeat(500_000)}`, "Warning: again\n".repeat(5000)];
  const [task] = await parsed(statusText({ ...FAILED, above, below: [`Jobs status: ${" ".repeat(1e6)}(`] }));
  expect(task).toMatchObject({ failed: true, jobsTotal: 100 });
  expect(JSON.stringify(task).length).toBeLessThan(10_000);
});

it("leaves a job's stderr alone though it words an error as CRAB does", async () => {
  const error = "Error contacting the server.\n";
  const files = { "job.err.000": error, "status.txt": error, "status.out": `${error}Log file is /a/crab.log\n` };
  expect((await read(files)).files.map(({ format }) => format)).toEqual(["job-stderr", "crab-status", "crab-status"]);
});

it("gives the same task whether or not it takes only the summaries of routine reports", async () => {
  const lines = [
    "DEBUG 2025-06-01 09:00:00.000 UTC: \t output : 200\n error: ",
    "Warning:\tKilled by CRAB",
    "Resubmit request sent to the server.",
    "Problems creating proxy.",
    "Tail jobs status: failed 50.0% (1/2)",
    "Status on the scheduler:\tFAILED",
    "No publication information",
    " * Waste: 1:00:00 (7% of total)",
    "",
  ];
  const some = fc.array(fc.constantFrom(...lines), { maxLength: 1 });
  const report = fc.tuple(fc.constantFrom(RUNNING, RUNNING_AGAIN, FAILED, FINISHED, RESUBMITTED), some, some);
  const agrees = async (reports) => {
    const log = crabLog(reports.map(([base, above, below]) => ({ ...base, above, below }))).replaceAll(
      /INFO [^\t]*\t (?=DEBUG)/g,
      "",
    );
    const [[quick], [plain]] = [
      (await read({ log })).items(TASKS),
      (await read({ log }, { chunkBytes: 300 })).items(TASKS),
    ];
    const [whole] = TASKS.resolve(TASK, [sourceOf("log", 1, log, 0)], null);
    expect(JSON.stringify(quick)).toBe(JSON.stringify(whole));
    expect(JSON.stringify(plain)).toBe(JSON.stringify(whole));
  };
  await fc.assert(fc.asyncProperty(fc.array(report, { minLength: 4, maxLength: 12 }), agrees), {
    seed: 5,
    numRuns: 60,
  });
});
