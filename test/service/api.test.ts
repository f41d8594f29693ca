import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { encodeCursor } from "../../lib/core/paging.ts";
import { listJobs } from "../../lib/questions/jobs.ts";
import { siteReport, siteSeries } from "../../lib/questions/report.ts";
import { ROUTES } from "../../lib/service/api/routes.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { execute, logText, randomPool, submit, T0, terminate } from "../support/condor-log.ts";
import { read } from "../support/read.ts";
import { asDeclared } from "../support/schemas.ts";
import { startService } from "../support/service.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;
const FILES = {
  "day0/job.log": randomPool({ seed: 1, jobs: 60, start: T0 + 21 * HOUR, firstCluster: 5 }).text,
  "day2/job.log": randomPool({ seed: 2, jobs: 60, start: T0 + 47 * HOUR, until: T0 + 49 * HOUR }).text,
};

let service;
let offline;

beforeAll(async () => {
  service = await startService();
  for (const [path, text] of Object.entries(FILES)) {
    await service.upload("alpha", path, text);
    await service.caughtUp();
  }
  const odd = [submit("1.0", T0), execute("1.0", T0 + 5, { site: "__proto__" }), terminate("1.0", T0 + 65)];
  await service.upload("beta", "job.log", logText(odd));
  await service.caughtUp();
  offline = (await read(FILES, { host: "alpha" })).dataset;
});
afterAll(() => service.stop());

async function problemOf(route, token) {
  const response = await service.request(route, token);
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  const problem = await response.json();
  expect(problem.status).toBe(response.status);
  return problem;
}

describe("reports", () => {
  it.each([
    {},
    { from: T0 + 22 * HOUR },
    { to: T0 + 48 * HOUR },
    { to: T0 + 25 * HOUR },
    { from: T0 + 22 * HOUR, to: T0 + 23 * HOUR },
    { from: T0 + 23 * HOUR, to: T0 + 49 * HOUR },
    { from: T0 + DAY, to: T0 + 2 * DAY },
    { site: "Site_B", system: "condor", machines: 2 },
  ])("match the offline report for %o", async (filters) => {
    const expected = await siteReport(offline, ["alpha"], filters);
    expect(expected.total.goodJobs).toBeGreaterThan(0);
    expect(await service.get(`/v1/report?host=alpha&${new URLSearchParams(filters)}`)).toEqual(expected);
  });

  it("book a run at its end, and keep counts at the present", async () => {
    const before = await service.get(`/v1/report?host=beta&to=${T0}`);
    expect(before).toMatchObject({
      counts: { Completed: 1 },
      total: { goodJobs: 0, avgImageSizeMb: null },
      machines: [],
    });
    const { sites } = await service.get("/v1/report?host=beta&from=2025-03-03&to=2025-03-03T02:00:00%2B01:00");
    expect(Object.entries(sites)).toMatchObject([["__proto__", { goodSeconds: 60 }]]);
  });

  it("add hosts up, and follow the next tick", async () => {
    const { total } = await siteReport(offline, ["alpha"]);
    expect((await service.get("/v1/report")).total.goodJobs).toBe(total.goodJobs + 1);
    await service.upload("gamma", "job.log", logText([submit("1.0", T0), terminate("1.0", T0 + 5)]));
    await service.caughtUp();
    expect((await service.get("/v1/report")).total.goodJobs).toBe(total.goodJobs + 2);
  });

  it.each(["hour", "day"])("come by the %s", async (step) => {
    const { series } = await service.get(`/v1/report/series?host=alpha&step=${step}`);
    expect(series).toEqual((await siteSeries(offline, ["alpha"], { step })).series);
    const goodSeconds = series.reduce((sum, { total }) => sum + total.goodSeconds, 0);
    expect(goodSeconds).toBe((await siteReport(offline, ["alpha"])).total.goodSeconds);
  });
});

describe("lists", () => {
  it.each([
    [{}, () => true],
    [{ state: "Completed" }, (job) => job.state === "Completed"],
    [{ site: "other" }, (job) => job.site === null],
    [{ user: "alice", state: "Running" }, (job) => job.user === "alice" && job.state === "Running"],
    [{ path: "day2/" }, (job) => Number.parseInt(job.id, 10) >= 100],
    [{ from: T0 + 21 * HOUR + 300, to: T0 + 21 * HOUR + 900 }, (job) => /^[67]\./.test(job.id)],
  ])("give each job of %o once, in id order, at any page size", async (filters, isWanted) => {
    const expected = (await listJobs(offline, ["alpha"], { limit: 1000 })).jobs.filter(isWanted);
    expect(expected.length).toBeGreaterThan(0);
    const route = `/v1/jobs?host=alpha&${new URLSearchParams(filters)}`;
    for (const limit of [3, 50, 1000]) expect(await service.all(`${route}&limit=${limit}`, "jobs")).toEqual(expected);
    expect(await service.all(`${route}&limit=7&order=desc`, "jobs")).toEqual(expected.toReversed());
  });

  it("sort ids by number", async () => {
    const clusters = (await service.all("/v1/jobs?host=alpha", "jobs")).map(({ id }) => Number.parseInt(id, 10));
    expect(clusters).toEqual(clusters.toSorted((a, b) => a - b));
  });

  it.each(["jobs", "files", "hosts", "changes"])("page /v1/%s across hosts", async (route) => {
    const name = route === "changes" ? "ticks" : route;
    const limit = route === "jobs" ? 40 : 1;
    expect((await service.get(`/v1/${route}?limit=${limit}`))[name]).toHaveLength(limit);
    expect(await service.all(`/v1/${route}?limit=${limit}`, name)).toEqual(
      (await service.get(`/v1/${route}?limit=1000`))[name],
    );
  });

  it("page the jobs of a tick", async () => {
    const entered = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await service.get(`/v1/changes/1?limit=7${cursor && `&cursor=${cursor}`}`);
      entered.push(...Object.values(page.states).flatMap((state) => state.entered.map(({ id }) => id)));
      cursor = page.next;
    }
    expect([entered.length, new Set(entered).size]).toEqual([60, 60]);
  });
});

describe("wrong input", () => {
  it.each([
    ["/v1/jobs?colour=red", "does not take colour"],
    ["/v1/report?state=Held", "does not take state"],
    ["/v1/jobs?state=held", "state"],
    ["/v1/jobs?state=Held&state=Wait", "more than once"],
    ["/v1/jobs?limit=0", "limit: must be a whole number from 1 to 1000"],
    ["/v1/jobs?limit=1e2", "limit"],
    ["/v1/jobs?cursor=nonsense", "cursor"],
    [`/v1/changes?cursor=${encodeCursor(["ticks", "x", 0])}`, "cursor"],
    [`/v1/files?path=day0&cursor=${encodeCursor(["alpha", "zzz", 0])}`, "cursor"],
    [`/v1/jobs?cursor=${encodeCursor(["alpha/condor", null, 1e9])}`, "cursor"],
    ["/v1/report?from=1741000001", "whole hour"],
    ["/v1/report?from=2025-02-30", "from"],
    ["/v1/report?from=2025-03-03T10:00", "zone"],
    [`/v1/report?from=${T0}&to=${T0}`, "before"],
    ["/v1/jobs/alpha/lsf/1.0", "system"],
    ["/v1/changes/first", "tick"],
  ])("%s is a 400 that names the cause", async (route, cause) => {
    expect(await problemOf(route)).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
  });

  it.each(["/v1/jobs/alpha/condor/999.0", "/v1/jobs/nobody/condor/5.0", "/v1/changes/999", "/v2/report"])(
    "%s is a 404",
    async (route) => expect((await problemOf(route)).status).toBe(404),
  );

  it("a write is a 405", async () => {
    expect((await fetch(`${service.connection.api}/v1/jobs`, { method: "DELETE" })).status).toBe(405);
  });
});

describe("tokens", () => {
  it("are needed, and a nearly right one is wrong", async () => {
    const { token } = service.connection;
    for (const wrong of [null, "x", token.slice(0, -1) + (token.endsWith("A") ? "B" : "A")]) {
      expect((await problemOf("/v1/report", wrong)).status).toBe(401);
    }
    expect((await service.request("/v1/health", null)).status).toBe(200);
  });

  it("that are limited to a host see nothing of another, though its answer is cached", async () => {
    const { secret } = await createToken(service.services, {
      name: "beta",
      hosts: ["beta"],
      created: 0,
      expires: null,
    });
    for (const route of ["/v1/report", "/v1/report/series", "/v1/jobs", "/v1/files", "/v1/hosts", "/v1/changes"]) {
      await service.get(route);
      expect(await service.get(route, secret)).toEqual(await service.get(`${route}?host=beta`));
    }
    expect((await problemOf("/v1/jobs/alpha/condor/5.0", secret)).status).toBe(403);
    expect((await problemOf("/v1/changes/1", secret)).status).toBe(404);
  });
});

describe("the OpenAPI document", () => {
  it("lists every route with its parameters, and needs no token", async () => {
    const { paths } = await service.get("/v1/openapi.json", null);
    expect(Object.keys(paths)).toEqual(ROUTES.map(({ path }) => path));
    const parameters = paths["/v1/changes/{tick}"].get.parameters;
    expect(parameters.find(({ name }) => name === "tick")).toMatchObject({ in: "path", required: true });
    expect(parameters.find(({ name }) => name === "limit")).toMatchObject({
      required: false,
      schema: { type: "integer", minimum: 1, maximum: 1000 },
    });
  });

  it.each([
    ...ROUTES.filter(({ path, contentType }) => !path.includes("{") && !contentType).map(({ path }) => [path, path]),
    ["/v1/jobs/{host}/{system}/{id}", "/v1/jobs/alpha/condor/5.0"],
    ["/v1/changes/{tick}", "/v1/changes/2"],
  ])("describes every field that %s gives", async (path, address) => {
    const answer = await service.get(address);
    expect(
      asDeclared(
        ROUTES.find((route) => route.path === path),
        answer,
      ),
    ).toEqual(JSON.parse(JSON.stringify(answer), (name, value) => (name === "__proto__" ? undefined : value)));
  });
});
