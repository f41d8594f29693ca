import { describe, expect, it } from "vitest";
import { readPaths } from "../../../lib/offline/read.ts";
import { redacted } from "../../../lib/parse/redactor.ts";
import { MAX_RECORD_BYTES } from "../../../lib/systems/condor/parse/damage.ts";
import { ALLOWED_ATTRIBUTES } from "../../../lib/systems/condor/parse/job-ads/attributes.ts";
import { JOB_AD_FORMAT } from "../../../lib/systems/condor/parse/job-ads/format.ts";
import { folderWith } from "../../support/cli.ts";
import { AD_FORMS, adsText, completedAd, expression, idleAd, runningAd, SECRET } from "../../support/condor-ads.ts";
import { seededRandom, T0 } from "../../support/condor-log.ts";
import { jobsIn, mutated, parse, readInBatches } from "./support.ts";

const ADS = [
  completedAd("1.0", {
    AccountingGroup: "group_a.b.alice",
    ProjectName: 'C:\\new "β" <&>',
    RequestGPUs: 1,
    CpusProvisioned: 4,
  }),
  completedAd("1.1", { ExitBySignal: true, ExitSignal: 9, RequestMemory: expression("MemoryUsage * 2") }),
  runningAd("2.0", { JobStatus: 5, HoldReason: "too big", HoldReasonCode: 34, RemoteWallClockTime: 30 }),
  idleAd("3.0", { LastRejMatchReason: "no match found " }),
  idleAd("4.0", { GridJobId: `batch slurm ${SECRET}` }),
];

async function sent(content) {
  const chunks = [];
  for await (const chunk of redacted([Buffer.from(content)], JOB_AD_FORMAT)) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

describe.each(AD_FORMS)("ads in the %s form", (form) => {
  const text = adsText(ADS, form);

  it("give each job's row and runs", async () => {
    expect(await jobsIn(text)).toMatchObject([
      {
        ...{ state: "Completed", exitCode: 0, submitted: T0, started: T0 + 60, ended: T0 + 660, memoryUsedMb: 733 },
        ...{
          user: "alice",
          group: "group_a.b",
          account: 'C:\\new "β" <&>',
          site: "Site_A",
          machine: "wn01.example.org",
        },
        ...{ queuedSeconds: 60, runningSeconds: 600 },
        runs: [{ outcome: "succeeded", seconds: 600, waitedSeconds: 60, cores: 4, gpus: 1 }],
      },
      { exitCode: null, exitSignal: 9, memoryRequestedMb: null, runs: [{ outcome: "failed" }] },
      { state: "Held", holdCode: 34, runs: [{ outcome: "held", seconds: 30, reason: "too big" }] },
      { state: "Wait", waitReason: "no match found", runs: [] },
      { state: "Idle" },
    ]);
  });

  it("read alike with CRLF, below a prompt, and when cut anywhere", async () => {
    expect(await jobsIn(`[al@ap ~]$ condor_q\n${text}`.replaceAll("\n", "\r\n"))).toEqual(await jobsIn(text));
    const random = seededRandom(3);
    for (let round = 0; round < 40; round++) {
      const bytes = mutated(text, random);
      const cuts = Array.from({ length: 20 }, () => Math.floor(random() * bytes.length)).sort((a, b) => a - b);
      expect(readInBatches(JOB_AD_FORMAT.open, bytes, cuts), `round ${round}`).toEqual(
        readInBatches(JOB_AD_FORMAT.open, bytes),
      );
    }
  });

  it("leave a half-written one unread, and skip one past the limit", async () => {
    const cut = await parse(text.slice(0, text.lastIndexOf("QDate") + 3));
    expect([cut.status, Object.keys(cut.jobs)]).toEqual(["partial", ["1.0", "1.1", "2.0", "3.0"]]);
    const large = adsText(ADS.with(1, { ...ADS[1], Environment: "x".repeat(2 * MAX_RECORD_BYTES) }), form);
    const { problems, jobs } = await parse(large);
    expect([problems.map(([code]) => code), Object.keys(jobs)]).toEqual([
      ["oversized-ad"],
      ["1.0", "2.0", "3.0", "4.0"],
    ]);
  });

  it("are sent with the same jobs and no secret, and with only allowed attributes however they are damaged", async () => {
    expect(await jobsIn(await sent(text))).toEqual(await jobsIn(text));
    expect((await parse(await sent(text.slice(0, text.lastIndexOf("QDate") + 3)))).status).toBe("partial");
    const random = seededRandom(5);
    for (let round = 0; round < 20; round++) {
      const lines = (await sent(mutated(text, random))).split("\n").filter((line) => line.length > 1);
      const names = lines.flatMap((line) => Object.keys(JSON.parse(line)));
      expect([...ALLOWED_ATTRIBUTES, "damaged"]).toEqual(expect.arrayContaining(names));
    }
    expect(await sent(text)).not.toContain(SECRET);
  });
});

it("sends a growing history file as a growing object", async () => {
  const text = adsText(ADS);
  const whole = await sent(text);
  for (let cut = text.indexOf("***") + 3; cut < text.length; cut += 37) {
    expect(whole.startsWith(await sent(text.slice(0, cut))), `cut at ${cut}`).toBe(true);
  }
});

it("reads one ad with no banner, and takes the last of a repeated name in any case", async () => {
  const text = `${adsText([completedAd("1.0")], "long").trim()}\nOWNER = "bob"\n`;
  expect(await jobsIn(text)).toMatchObject([{ user: "bob", state: "Completed" }]);
});

it.each([
  ["a startd's history", adsText([completedAd("1.0", { BadputCausedByDraining: false })]), "startd-history"],
  ["ads that run into each other", adsText(ADS, "long").replace("\n\n", "\n"), "unfinished-ad"],
  ["an ad of no job", adsText([...ADS, { Name: "slot1", Owner: "x" }]), "bad-ad"],
  [
    "ads saved without their wall time",
    adsText([completedAd("1.0", { RemoteWallClockTime: undefined })]),
    "no-wall-time",
  ],
])("reports %s, here and once sent", async (_name, text, code) => {
  expect((await parse(text)).problems.map(([found]) => found)).toEqual([code]);
  expect((await parse(await sent(text))).problems).toHaveLength(1);
});

it.each([{ CompletionDate: T0 + 2e9 }, { JobCurrentStartDate: T0 - 7e8, RemoteWallClockTime: 7e8 }])(
  "adds no time for an ad with %o",
  async (attributes) => {
    const { jobs, problems } = await parse(adsText([completedAd("1.0", attributes)]));
    expect(problems).toEqual([["implausible-time", 0]]);
    expect(jobs["1.0"].runs).toMatchObject([{ outcome: "succeeded", seconds: 0 }]);
    expect(Math.abs(jobs["1.0"].ended - T0)).toBeLessThan(1000);
  },
);

it.each(["All queues are empty\n", adsText([], "xml")])("reads the empty queue %j", async (text) => {
  expect(await parse(text)).toMatchObject({ status: "read", jobs: {}, problems: [] });
});

it("passes over the schedd's own files in its SPOOL, and only there", async () => {
  const others = { "job_queue.log": "107 1", ".schedd_address": "<>", "7/0/cluster7.proc0.subproc0/in.dat": "x" };
  const files = { ...others, history: adsText(ADS) };
  const { files: inSpool } = await readPaths([folderWith({ ...files, spool_version: "current spool version 1\n" })]);
  expect(inSpool).toMatchObject([{ format: "condor-ads", status: "read" }]);
  expect((await readPaths([folderWith(files)])).files).toHaveLength(4);
});
