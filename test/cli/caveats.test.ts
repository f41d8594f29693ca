import { cpSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { folderWith, jobtrail, startJobtrail } from "../support/cli.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";

it("prints a caveat once, beside a table or inside JSON, and exits 4 for it only with --strict", async () => {
  const cwd = folderWith({ "job.log": logText([submit("1.0", T0)]) });
  const jobs = (...flags) => jobtrail(["jobs", "job.log", ...flags], { cwd });
  const [table, json, whole] = await Promise.all([
    jobs("--user", "ann"),
    jobs("--user", "ann", "--strict", "--format", "json"),
    jobs("--strict"),
  ]);
  expect(table).toMatchObject({ code: 0, stderr: expect.stringMatching(/^jobtrail: The logs name no user[^\n]*\n$/) });
  expect(json).toMatchObject({ code: 4, stderr: "" });
  expect(JSON.parse(json.stdout)).toMatchObject({ jobs: [], caveats: [{ kind: "no-users" }] });
  expect(whole).toMatchObject({ code: 0, stderr: "" });
});

it.each([
  ["jobs pbs/gap-missing-days", "lacks 2025-03-05"],
  ["nodes pbs/gap-missing-days", "lacks 2025-03-05"],
  ["history pbs/gap-missing-days", "lacks 2025-03-05"],
  ["jobs condor/gap-missing-rotation", "global event log lacks"],
  ["diff condor/gap-missing-rotation pbs/gap-none", "global event log lacks"],
  ["has-pending-jobs condor/gap-missing-rotation", "global event log lacks"],
])("%s --strict exits 4 for the gap", async (line, words) => {
  expect(await jobtrail([...line.split(" "), "--strict"], { cwd: "test/cases" })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining(words),
  });
});

it.each([
  "workflows .",
  "workflow ./sweep",
  "workflow ./sweep --node high",
  "tasks .",
  "task crab_ttbar .",
  "task crab_ttbar . --jobs",
])("%s --strict exits 4 for a file that cannot be read", async (line) => {
  const broken = gzipSync("x".repeat(1000)).fill(255, 10);
  const cwd = folderWith();
  for (const path of ["crab/crab_ttbar", "pegasus/sweep"])
    cpSync(join("examples", path), join(cwd, basename(path)), { recursive: true });
  const exitCode = async () => (await jobtrail([...line.split(" "), "--strict"], { cwd })).code;
  expect(await exitCode()).toBe(0);
  for (const folder of ["crab_ttbar", "sweep"]) writeFileSync(join(cwd, folder, "old.gz"), broken);
  expect(await exitCode()).toBe(4);
});

it("stops quietly when the reader of its help has gone", async () => {
  const { child, ended } = startJobtrail(["--help"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
