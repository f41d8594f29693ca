import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ROOT } from "../../scripts/build/paths.ts";
import { dice } from "../simulation/random.ts";
import { folderWith, jobtrailJson } from "../support/cli.ts";
import { startService } from "../support/service.ts";
import { sized } from "../support/sized.ts";

const CORPUS = join(ROOT, "../shared/corpus/condor");
const CASES = existsSync(CORPUS)
  ? readdirSync(CORPUS).filter((name) => existsSync(join(CORPUS, name, "expected.json")))
  : [];

let service;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service.stop());

async function expectAnswers(host, report, jobs) {
  expect(await service.get(`/v1/report?host=${host}`)).toEqual(report);
  expect(await service.all(`/v1/jobs?host=${host}`, "jobs")).toEqual(jobs);
  const ticks = await service.all(`/v1/changes?host=${host}`, "ticks");
  const net = (state) => ticks.reduce((sum, { states }) => sum + states[state].entered - states[state].exited, 0);
  expect(Object.fromEntries(Object.keys(report.counts).map((state) => [state, net(state)]))).toEqual(report.counts);
}

describe.runIf(CASES.length > 0)("the corpus beside the checkout", () => {
  it.each(CASES.map((name, at) => [name, at]))(
    "%s, cut at random bytes and copied, gives the offline answer",
    async (host, seed) => {
      const {
        files,
        timezone = "UTC",
        modified,
      } = JSON.parse(readFileSync(join(CORPUS, host, "expected.json"), "utf8"));
      const contents = Object.fromEntries(files.map((file) => [file, readFileSync(join(CORPUS, host, file))]));
      const mtime = Date.parse(modified) / 1000;
      const cwd = folderWith(contents);
      for (const file of files) utimesSync(join(cwd, file), mtime, mtime);
      const ask = (command) => jobtrailJson([command, "--host", host, "--timezone", timezone, ...files], { cwd });
      const [report, { jobs }] = await Promise.all([ask("report"), ask("jobs")]);

      const random = dice(seed);
      for (const folder of ["", "copy/"]) {
        for (const file of random.shuffled(files)) {
          const { length } = contents[file];
          const cuts = Array.from({ length: 4 }, () => random.between(0, length)).sort((a, b) => a - b);
          for (const cut of [...cuts, length]) {
            await service.upload(host, folder + file, contents[file].subarray(0, cut), { timezone, mtime });
            await (random.chance(0.6) ? service.caughtUp() : service.ingested());
          }
        }
        await service.caughtUp();
        // The copy of a damaged file is damaged too, and the caveat names both.
        const caveats = report.caveats.map((caveat) => ({ ...caveat, message: expect.stringContaining(folder) }));
        await expectAnswers(host, folder ? { ...report, caveats } : report, jobs);
      }
    },
  );
});

const JOBS = sized(20_000, 5000);

it(`a log of ${JOBS} jobs gives its generator's totals, offline and through the service`, {
  timeout: 600_000,
}, async () => {
  const log = join(folderWith(), "big.log");
  const truth = JSON.parse(
    execFileSync(process.execPath, [join(ROOT, "bench/support/big-condor-log.mjs"), String(JOBS), log], {
      encoding: "utf8",
    }),
  );
  const ask = (command) => jobtrailJson([command, "--host", "big", "--timezone", "UTC", log]);
  const report = await ask("report");
  expect(report).toMatchObject({ counts: truth.states, sites: truth.sites });
  expect(Object.keys(report.sites).sort()).toEqual(Object.keys(truth.sites).sort());
  await service.upload("big", "big.log", readFileSync(log));
  await service.caughtUp();
  await expectAnswers("big", report, (await ask("jobs")).jobs);
});
