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

it("stops quietly when the reader of its help has gone", async () => {
  const { child, ended } = startJobtrail(["--help"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
