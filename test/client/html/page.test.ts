import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { folderWith, jobtrail } from "../../support/cli.ts";
import { hold, logText, submit, T0 } from "../../support/condor-log.ts";
import { startService } from "../../support/service.ts";

const LOG = logText([submit("1.0", T0), hold("1.0", T0 + 1, { reason: "</script><b>held" })]);

function expectOnlyItsOwnCode(policy: string, page: string) {
  const hashOf = (tag: string) => {
    const text = page.slice(page.indexOf(`<${tag}>`) + tag.length + 2, page.lastIndexOf(`</${tag}>`));
    return `${tag}-src 'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  };
  const required = ["default-src 'none'", "base-uri 'none'", "form-action 'none'", hashOf("script"), hashOf("style")];
  expect(policy.split("; ")).toEqual(expect.arrayContaining(required));
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
}

it("is served without a token, under a policy that allows its own code and origin alone", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  const response = await service.request("/", null);
  const policy = response.headers.get("content-security-policy");
  expect([response.status, response.headers.get("content-type")]).toEqual([200, "text/html; charset=utf-8"]);
  expectOnlyItsOwnCode(policy, await response.text());
  expect(policy).toContain("connect-src 'self'; frame-ancestors 'none'");
});

it("is written as a file whose policy allows no request, with no log text in its markup", async () => {
  const cwd = folderWith({ "job.log": LOG });
  expect(await jobtrail(["report", "job.log", "--html", "out.html"], { cwd })).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
  const page = readFileSync(join(cwd, "out.html"), "utf8");
  const [, policy] = /http-equiv="Content-Security-Policy" content="([^"]+)"/.exec(page);
  expectOnlyItsOwnCode(policy, page);
  expect(policy).not.toContain("connect-src");
  expect(page).not.toContain("<b>held");
});

it.each([
  [["job.log", "--html", "job.log"], "would overwrite job.log"],
  [["other.log", "--html", "job.log"], "would overwrite job.log"],
  [["--html", "job.log", "other.log"], "would overwrite job.log"],
  [["job.log", "--html", "absent/out.html"], "cannot write absent/out.html"],
  [["--html", "out.html"], "JOBTRAIL_URL"],
])("refuses report %j, and leaves the log alone", async (args, message) => {
  const cwd = folderWith({ "job.log": LOG, "other.log": LOG });
  expect(await jobtrail(["report", ...args], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readFileSync(join(cwd, "job.log"), "utf8")).toBe(LOG);
});

it("replaces an earlier report", async () => {
  const cwd = folderWith({ "job.log": LOG, "out.html": "old" });
  expect((await jobtrail(["report", ".", "--html", "out.html"], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, "out.html"), "utf8")).toMatch(/^<!doctype html>/);
});
