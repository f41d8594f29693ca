import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { GetObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ROOT } from "../../scripts/build/paths.ts";
import { folderWith, jobtrail } from "../support/cli.ts";
import { startService } from "../support/service.ts";
import { readSlurm } from "../systems/slurm/support.ts";

const CORPUS = join(ROOT, "../shared/corpus-usage/slurm");
const cases = existsSync(CORPUS) ? readdirSync(CORPUS).filter((name) => !name.endsWith(".md")) : [];

describe.runIf(cases.length > 0)("the Slurm corpus, sent by sync", () => {
  let service;
  beforeAll(async () => {
    service = await startService();
  });
  afterAll(() => service.stop());

  it.each(cases)("%s gives the offline answers, and sends no secret", { timeout: 120_000 }, async (host) => {
    const { files: names, usage } = JSON.parse(readFileSync(join(CORPUS, host, "expected.json"), "utf8"));
    const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(CORPUS, host, name))]));
    const sync = ["sync", folderWith(files), "--host", host, "--timezone", "UTC", "--state", folderWith()];
    expect(await jobtrail(sync, { env: service.env })).toMatchObject({ code: 0 });
    await service.caughtUp();

    const offline = await readSlurm(files, { host });
    const jobs = await service.all(`/v1/jobs?host=${host}`, "jobs");
    const rows = offline.all.map(({ runs: _runs, changes: _changes, files: _files, ...row }) =>
      expect.objectContaining(row),
    );
    expect([jobs.length, jobs]).toEqual([rows.length, expect.arrayContaining(rows)]);
    const served = await service.get(`/v1/usage?host=${host}&by=user`);
    expect(served.caveats).toEqual(offline.caveats);
    for (const [user, { coreSeconds, gpuSeconds }] of Object.entries(usage)) {
      expect(served.usage.find(({ name }) => name === user)).toMatchObject({
        coreHours: expect.closeTo(coreSeconds / 3600, 6),
        gpuHours: expect.closeTo(gpuSeconds / 3600, 6),
      });
    }
    for (const name of names) {
      const object = { Bucket: service.env.JOBTRAIL_BUCKET, Key: `logs/${host}/${name}` };
      const { Body } = await service.s3.send(new GetObjectCommand(object));
      expect(await Body.transformToString()).not.toMatch(/NOT-A-SECRET|\/home\//);
    }
  });
});
