import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { closeServer, listen } from "../../lib/serve/listen.ts";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { logText, randomPool, submit, T0 } from "../support/condor-log.ts";
import { startService } from "../support/service.ts";

const pool = randomPool({ seed: 5, jobs: 60, until: T0 + 5000 });
/** More than one page holds. */
const QUEUED = 1100;
const log = pool.text + logText(Array.from({ length: QUEUED }, (_, proc) => submit(`900.${proc}`, T0 + 6000)));

const service = await startService();
const { env } = service;
beforeAll(async () => {
  await service.upload("one", "job.log", log, { timezone: "UTC" });
  await service.caughtUp();
  await service.upload("two", "job.log", logText([submit("100.0", T0)]));
  await service.caughtUp();
});
afterAll(() => service.stop());

describe("the service and the offline command print the same", () => {
  it.each([
    "report --format json",
    "report --from 2025-03-03T01:00 --site Site_A",
    "report --step hour --format csv",
    "jobs --format json",
    "jobs --site Site_B --order desc --limit 5 --format csv",
    "job 101.2 --format json",
  ])("%s", async (line) => {
    const args = [...line.split(" "), "--host", "one"];
    const offline = await jobtrail([...args, "job.log"], { cwd: folderWith({ "job.log": log }) });
    expect(offline.stdout.split("\n").length).toBeGreaterThan(3);
    expect(await jobtrail(args, { env })).toEqual({ code: 0, stdout: offline.stdout, stderr: "" });
  });
});

describe("what only the service knows", () => {
  it.each(["report", "jobs", "tasks"])("%s warns of a host that has never uploaded", async (command) => {
    const { code, stderr } = await jobtrail([command, "--host", "typo"], { env });
    expect([code, stderr]).toEqual([0, expect.stringContaining("knows no host typo")]);
  });

  it("says why a report is empty before the first tick", async () => {
    const slow = await startService();
    onTestFinished(() => slow.stop());
    expect((await jobtrail(["report"], { env: slow.env })).stderr).toBe("");
    await slow.upload("one", "job.log", logText([submit("100.0", T0)]));
    expect((await jobtrail(["report"], { env: slow.env })).stderr).toContain("not in the report yet");
  });

  it("doubts JOBTRAIL_URL when it is the S3 endpoint's address", async () => {
    const { code, stderr } = await jobtrail(["report"], { env: { ...env, JOBTRAIL_URL: env.AWS_ENDPOINT_URL } });
    expect([code, stderr]).toEqual([3, expect.stringContaining("is JOBTRAIL_URL right?")]);
  });

  it("lists ticks, and all the jobs of one", async () => {
    const { ticks } = await jobtrailJson(["changes", "--host", "one"], { env });
    const waiting = pool.counts.Wait + QUEUED;
    expect(ticks).toMatchObject([{ states: { Wait: { entered: waiting, exited: 0 } } }]);
    const tick = await jobtrailJson(["changes", String(ticks[0].tick)], { env });
    expect(new Set(tick.states.Wait.entered.map(({ id }) => id)).size).toBe(waiting);
    expect((await jobtrail(["changes", "--limit", "1"], { env })).stdout).toMatch(
      /^TICK +AT +Wait .*\n.* \+1 [ -]+\n$/,
    );
  });

  it("lists hosts and files", async () => {
    expect((await jobtrail(["hosts", "--format", "csv"], { env })).stdout).toMatch(/\none,\d+,0,,\ntwo,\d+,0,,\n$/);
    const { stdout } = await jobtrail(["files"], { env });
    expect(stdout).toMatch(/\none +job.log +condor-text +read .* UTC +yes\ntwo .* UTC \(assumed\) +yes\n$/);
  });

  it("finds a job's host, or asks which is meant", async () => {
    expect(await jobtrailJson(["job", "900.7"], { env })).toMatchObject({ host: "one", id: "900.7" });
    expect((await jobtrail(["job", "100"], { env })).stderr).toContain("--host one --system condor; --host two");
  });
});

describe("trouble with the service", () => {
  async function serving(answer) {
    const server = createServer(answer);
    onTestFinished(() => closeServer(server));
    return listen(server, {});
  }

  async function expectFailure(changed, code, message, args = ["jobs", "--format", "json"]) {
    const run = await jobtrail(args, { env: { ...env, ...changed } });
    expect(run).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
    expect(run.stderr).not.toContain(env.JOBTRAIL_TOKEN);
  }

  it("names the setting that is wrong", async () => {
    await expectFailure({ JOBTRAIL_TOKEN: undefined }, 2, "JOBTRAIL_TOKEN is not set");
    await expectFailure({ JOBTRAIL_TOKEN: "wrong" }, 3, "refused JOBTRAIL_TOKEN (401)");
    await expectFailure({ JOBTRAIL_URL: "localhost:8080" }, 2, "JOBTRAIL_URL must be an address");
    await expectFailure({}, 2, "tick 999", ["changes", "999"]);
  });

  it("says that it cannot be reached", async () => {
    const server = createServer();
    const JOBTRAIL_URL = await listen(server, {});
    await closeServer(server);
    await expectFailure({ JOBTRAIL_URL }, 3, `cannot reach the service at ${JOBTRAIL_URL} (JOBTRAIL_URL): connect`);
  });

  it("does not take another site's page for an answer, nor carry the token to where it points", async () => {
    const page = await serving((_request, response) => response.end("<html>Log in</html>"));
    await expectFailure({ JOBTRAIL_URL: page }, 3, "did not answer in JSON");
    const redirect = await serving((_request, response) => response.writeHead(302, { location: page }).end());
    await expectFailure({ JOBTRAIL_URL: redirect }, 3, `It points to ${page}`);
  });

  it("tries again when throttled, under a stage's path", async () => {
    const asked = [];
    const url = await serving((request, response) =>
      response.writeHead(asked.push(request.url) === 1 ? 429 : 200).end('{"hosts": [], "next": null}'),
    );
    expect(await jobtrailJson(["hosts"], { env: { ...env, JOBTRAIL_URL: `${url}/prod/` } })).toEqual({ hosts: [] });
    expect(asked).toEqual(["/prod/v1/hosts?limit=1000", "/prod/v1/hosts?limit=1000"]);
  });
});
