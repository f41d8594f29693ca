import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { folderWith, jobtrail, startJobtrail } from "../../support/cli.ts";
import { execute, logText, submit, T0, terminate } from "../../support/condor-log.ts";

it("follows a log as it grows, goes away and comes back", async () => {
  const cwd = folderWith({ "job.log": logText([submit("1.0", T0), execute("1.0", T0 + 60, { site: "Here" })]) });
  const log = join(cwd, "job.log");
  const { child, output, ended } = startJobtrail(["report", "job.log", "--watch"], { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  const reportNow = async () => (await jobtrail(["report", "job.log"], { cwd })).stdout;
  const shown: string[] = [];
  const expectAnotherReport = async () => {
    shown.push(await reportNow());
    await vi.waitFor(() => expect(output.stdout).toBe(shown.join("\n")), 60_000);
  };

  await expectAnotherReport();
  appendFileSync(log, logText([terminate("1.0", T0 + 660)]));
  await expectAnotherReport();
  rmSync(log);
  await vi.waitUntil(() => output.stderr.includes("job.log"), 60_000);
  writeFileSync(log, logText([submit("2.0", T0 + 700)]));
  await expectAnotherReport();
  expect(new Set(shown).size).toBe(3);
  child.kill("SIGINT");
  await ended;
});

it.each([[[]], [["-"]], [["absent.log"]]])("refuses to watch %j", async (paths) => {
  expect(await jobtrail(["report", ...paths, "--watch"], { cwd: folderWith() })).toMatchObject({ code: 2, stdout: "" });
});
