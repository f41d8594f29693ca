import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { entitiesOf, entityKey } from "../../lib/service/store/entities.ts";
import { CONDOR_JOBS } from "../../lib/systems/condor/entities.ts";
import { ROOT } from "../../scripts/build/paths.ts";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { adsText, completedAd, idleAd, runningAd, SECRET } from "../support/condor-ads.ts";
import { folderService } from "../support/folder-service.ts";

const CORPUS = join(ROOT, "../shared/corpus-usage/condor-ads");

function filesHolding(folder, text) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => readFileSync(path).includes(text));
}

it("sync --condor-q rewrites only the jobs that change, and history finishes its jobs", async () => {
  const service = await folderService();
  const bin = folderWith({ "queue.json": adsText([idleAd("1.0"), idleAd("1.1")], "json") });
  writeFileSync(join(bin, "condor_q"), `#!/bin/sh\ncat ${bin}/queue.json\n`, { mode: 0o755 });
  const spool = folderWith({ spool_version: "minimum compatible spool version 0\n" });
  const [state, env] = [folderWith(), { ...service.env, PATH: `${bin}:${process.env.PATH}` }];
  const sync = async () => {
    expect(await jobtrail(["sync", spool, "--host", "ap", "--state", state, "--condor-q"], { env })).toMatchObject({
      code: 0,
    });
    await service.caughtUp();
    const { jobs } = await jobtrailJson(["jobs"], { env });
    const stored = await entitiesOf(service.services).getMany(
      ["1.0", "1.1"].map((id) => entityKey(CONDOR_JOBS, "ap", id)),
    );
    return { states: jobs.map((job) => job.state).sort(), writes: stored.map(({ version }) => version) };
  };
  for (const _ of ["first", "unchanged"]) expect(await sync()).toEqual({ states: ["Wait", "Wait"], writes: [1, 1] });
  writeFileSync(join(bin, "queue.json"), adsText([idleAd("1.0"), runningAd("1.1")], "json"));
  expect(await sync()).toEqual({ states: ["Running", "Wait"], writes: [1, 2] });

  writeFileSync(join(bin, "queue.json"), "");
  writeFileSync(join(spool, "history"), adsText([completedAd("1.0"), completedAd("1.1")]));
  expect((await sync()).states).toEqual(["Completed", "Completed"]);
  expect(await jobtrailJson(["usage"], { env })).toMatchObject({ usage: [{ name: "alice", jobs: 2 }], caveats: [] });
  expect(filesHolding(service.folder, "GlobalJobId")).not.toEqual([]);
  expect(filesHolding(service.folder, SECRET)).toEqual([]);
});

it.runIf(existsSync(CORPUS))(
  "each case of the corpus gives the command's answers through sync",
  async () => {
    const service = await folderService();
    const { env } = service;
    const cases = readdirSync(CORPUS).filter((name) => existsSync(join(CORPUS, name, "expected.json")));
    const flags = ["--timezone", "UTC", "--exclude", "expected.json"];
    for (const host of cases) {
      const sync = ["sync", ".", "--host", host, "--state", folderWith(), ...flags];
      expect(await jobtrail(sync, { cwd: join(CORPUS, host), env })).toMatchObject({ code: 0 });
    }
    await service.caughtUp();
    for (const host of cases) {
      for (const [question, field] of [
        ["jobs", "jobs"],
        ["usage", "usage"],
      ]) {
        const offline = await jobtrailJson([question, ".", ...flags], { cwd: join(CORPUS, host) });
        const served = await jobtrailJson([question, "--host", host], { env });
        const hostless = (answer) => answer[field].map(({ host: _host, ...row }) => row);
        expect(hostless(served), `${question} of ${host}`).toEqual(hostless(offline));
        expect(JSON.stringify(served)).not.toContain(SECRET);
      }
    }
    expect(filesHolding(service.folder, SECRET)).toEqual([]);
  },
  600_000,
);
