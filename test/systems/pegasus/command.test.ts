import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { readWorkflows } from "../../../lib/client/library/workflows.ts";
import { folderWith, jobtrail, jobtrailJson } from "../../support/cli.ts";
import { startService } from "../../support/service.ts";
import { inFolder, UUID, workflowFiles } from "../../support/workflow.ts";

const EXAMPLES = join(import.meta.dirname, "../../../examples/pegasus");

describe("jobtrail workflow and workflows", () => {
  it("say, given a folder, why nodes failed or are held", async () => {
    const { code, stdout } = await jobtrail(["workflow", join(EXAMPLES, "variant-calls")]);
    expect(code).toBe(0);
    expect(stdout).toContain("6: 3 succeeded (50.0%), 1 failed (16.7%), 1 held (16.7%), 1 unsubmitted (16.7%)");
    expect(stdout).toContain("The job is held: Job has gone over its memory limit of 4096 MB.");
    expect(stdout).toContain("| stats: cannot open ref/genome.fa.fai");
  });

  it("print the same JSON from files as from the service", async () => {
    const files = inFolder(
      "run",
      workflowFiles({ nodes: [{ name: "a+b", attempts: [{ exitCode: 1, error: "why\n" }, {}] }] }),
    );
    const service = await startService();
    onTestFinished(service.stop);
    for (const [path, content] of Object.entries(files)) await service.upload("local", path, content);
    await service.caughtUp();
    const cwd = folderWith(files);
    for (const args of [["workflows"], ["workflow", UUID], ["workflow", UUID, "--node", "a+b", "--attempt", "1"]]) {
      const [served, offline] = await Promise.all([
        jobtrailJson(args, { env: service.env }),
        jobtrailJson([...args, "run"], { cwd }),
      ]);
      expect(served).toEqual(offline);
    }
  });

  it("show what entered and exited each state since an earlier copy", async () => {
    const at = (end) => workflowFiles({ nodes: [{ name: "a", attempts: [{ end }] }, { name: "b" }] });
    const cwd = folderWith({ ...inFolder("old", at("idle")), ...inFolder("new", at("running")) });
    const { stdout } = await jobtrail(["workflows", "new", "--since", "old"], { cwd });
    expect(stdout).toMatch(/ 1 +0 \(-1\) +1 \(\+1\) /);
  });

  it("do not let a job's text drive the terminal", async () => {
    const attempts = [{ exitCode: 1, error: "\x1b[2Jgone\n", stdout: "\x1b]0;x\x07" }];
    const cwd = folderWith(workflowFiles({ nodes: [{ name: "a", attempts }] }));
    for (const more of [[], ["--node", "a"]]) {
      const { stdout } = await jobtrail(["workflow", ".", ...more], { cwd });
      expect(stdout).toContain("\\u001b[2Jgone");
      expect(stdout).not.toContain("\x1b");
    }
  });

  it("do not take a job's own files for a log", async () => {
    const cwd = folderWith({ "job.out": "hello\n", "job.err": "oops\n", "job.sub": "queue\n" });
    expect(await jobtrail(["report", "."], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("found no log"),
    });
  });
});

describe("readWorkflows", () => {
  it("gives workflows, their nodes and an attempt's text", async () => {
    const reading = await readWorkflows(EXAMPLES, { timezone: "UTC" });
    expect(reading.workflows.map(({ name, status }) => [name, status])).toEqual([
      ["sweep", "failed"],
      ["variant-calls", "running"],
    ]);
    expect((await reading.workflow("sweep-8900", { outcome: "failed" })).nodes).toMatchObject([{ name: "high" }]);
    expect((await reading.node("sweep-8900", "high")).attempt.stderr.text).toContain("the solver diverged");
    expect(await reading.workflow("missing")).toBeNull();
  });

  it("follows the pages of a large workflow", async () => {
    const folder = folderWith({
      "x.dag": Array.from({ length: 2100 }, (_, index) => `JOB n${index} a.sub\n`).join(""),
    });
    expect(new Set((await (await readWorkflows(folder)).workflow("x")).nodes.map(({ name }) => name)).size).toBe(2100);
  });
});
