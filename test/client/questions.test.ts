import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connect, NotFoundError, openLogs, QueryError, ServiceError, Summary } from "../../lib/index.ts";
import { QUESTIONS } from "../../lib/questions/index.ts";
import { execute, logText, submit, T0, terminate } from "../support/condor-log.ts";
import { asDeclared } from "../support/schemas.ts";
import { startService } from "../support/service.ts";

const YEAR = 365 * 86_400;
const life = (id, at, exitCode) => [
  submit(id, at),
  execute(id, at + 5, { machine: "n1" }),
  terminate(id, at + 65, { exitCode }),
];
const folder = mkdtempSync(join(tmpdir(), "jobtrail-test-"));
let service;
let clients;
let samples;

beforeAll(async () => {
  for (const path of ["crab/crab_ttbar", "pegasus/sweep", "pbs/pbsnodes.json", "pbs/qstat.json"]) {
    cpSync(join("examples", path), join(folder, path), { recursive: true });
  }
  writeFileSync(join(folder, "old.log"), logText(life("8805.0", T0 - YEAR, 1)));
  writeFileSync(join(folder, "new.log"), logText([...life("8805.0", T0, 0), ...life("8805.1", T0 + 100, 3)]));
  service = await startService();
  for (const path of readdirSync(folder, { recursive: true })) {
    if (statSync(join(folder, path)).isFile()) await service.upload("alpha", path, readFileSync(join(folder, path)));
  }
  await service.caughtUp();
  const files = await openLogs(folder, { host: "alpha", timezone: "UTC" });
  clients = { files, service: connect({ url: service.connection.api, token: service.connection.token }) };
  const [{ id }] = (await files.workflows()).workflows;
  const [node] = (await files.workflowNodes({ id })).nodes;
  const [{ taskName }] = (await files.tasks()).tasks;
  samples = {
    machine: { machine: (await files.report()).machines[0].machine },
    job: { host: "alpha", system: "condor", id: "8805.0" },
    task: { name: taskName },
    taskJobs: { name: taskName },
    workflow: { id },
    workflowNodes: { id },
    workflowNode: { id, name: node.name },
    workflowChanges: { id },
  };
}, 60_000);
afterAll(async () => {
  await service.stop();
  rmSync(folder, { recursive: true });
});

async function paramsFor(name, client) {
  if (name === "tick") return { tick: (await client.changes()).ticks[0].tick };
  if (name !== "workflowTick") return samples[name];
  return { ...samples.workflow, tick: (await client.workflowChanges(samples.workflow)).ticks[0].tick };
}

/** The others tell of paths, or of when files were uploaded and read. */
const ALIKE = "report reportSeries machine distributions jobs exportJobs exportRuns taskJobs nodes usage".split(" ");

it.each(Object.keys(QUESTIONS))("answers %s from files and from a service, as it is declared", async (name) => {
  const answers = [];
  for (const client of Object.values(clients)) {
    const answer = await client[name](await paramsFor(name, client));
    const page = JSON.parse(JSON.stringify(QUESTIONS[name].list ? { ...answer, next: null } : answer));
    expect(asDeclared(QUESTIONS[name], page)).toEqual(page);
    answers.push(page);
  }
  if (ALIKE.includes(name)) expect(answers[0]).toEqual(answers[1]);
});

it("gives from files the one tick that the service's ticks add up to", async () => {
  const net = async (client) => {
    const sums = {};
    for (const { states } of (await client.changes()).ticks) {
      for (const [state, { entered, exited }] of Object.entries(states))
        sums[state] = (sums[state] ?? 0) + entered - exited;
    }
    return sums;
  };
  expect(await net(clients.files)).toEqual((await clients.files.report()).counts);
  expect(await net(clients.service)).toEqual(await net(clients.files));
});

describe.each(["files", "service"])("from %s", (source) => {
  const ask = (name, params) => clients[source][name](params);
  const job = (params) => ask("job", { host: "alpha", system: "condor", ...params });

  it("tells failed jobs from those that succeeded", async () => {
    const { jobs } = await ask("jobs", { outcome: "failed", to: T0 + 101, from: T0 - YEAR });
    expect(jobs.filter(({ id }) => id.startsWith("8805")).map(({ id, exitCode }) => [id, exitCode])).toEqual([
      ["8805.0", 1],
      ["8805.1", 3],
    ]);
    expect(jobs.every(({ outcome }) => outcome === "failed")).toBe(true);
  });

  it("filters by queue, and stops at the limit", async () => {
    const all = (await ask("jobs", { system: "pbs" })).jobs;
    const { queue } = all[0];
    expect((await ask("jobs", { queue })).jobs).toEqual(all.filter((each) => each.queue === queue));
    expect((await ask("jobs", { system: "pbs", limit: 2 })).jobs).toEqual(all.slice(0, 2));
  });

  it("finds a job by its id as people write it, and one of a reused id by its submit time", async () => {
    expect(await job({ id: "8805.001.000" })).toMatchObject({ id: "8805.1" });
    expect(await job({ id: "8805" })).toMatchObject({ outcome: "succeeded", earlier: [{ outcome: "failed" }] });
    expect(await job({ id: "8805", submitted: new Date((T0 - YEAR) * 1000) })).toMatchObject({
      exitCode: 1,
      earlier: [],
    });
    await expect(job({ id: "8805", submitted: T0 + 1 })).rejects.toThrow(NotFoundError);
  });

  it("says when jobs name no user", async () => {
    expect((await ask("jobs", { user: "ann", system: "condor" })).caveats).toMatchObject([
      { kind: "no-users", host: "alpha" },
    ]);
    expect((await ask("jobs", { user: "ann", system: "pbs" })).caveats).toEqual([]);
  });

  it("refuses a group that does not exist, and a wrong parameter", async () => {
    const { path } = (await ask("workflows")).workflows[0];
    const changes = (group) => ask("changes", { host: "alpha", system: "pegasus", group });
    expect((await changes(path)).ticks).not.toEqual([]);
    await expect(changes(path.slice(0, -1))).rejects.toThrow("has no group");
    await expect(ask("jobs", { stat: "Held" })).rejects.toThrow(QueryError);
    await expect(ask("task")).rejects.toThrow("needs name");
  });
});

it("tells a refused token from a wrong question", async () => {
  await expect(connect({ url: service.connection.api, token: "wrong" }).report()).rejects.toThrow(ServiceError);
});

it("gives a Summary the same ids, and verdicts on every system's jobs", async () => {
  const summary = await Summary.read("examples/pbs/qstat.json");
  const [{ id }] = summary.jobs();
  expect(summary.job(id.split(".")[0])?.id).toBe(id);
  expect([summary.hasPendingJobs(), summary.jobFailed()]).toEqual([true, false]);
  expect((await Summary.read(join(folder, "new.log"))).job("8805.001.000")?.id).toBe("8805.1");
});

/** These tell of the service's own doings, or are not JSON. */
const WITHOUT_CAVEATS = "metrics alerts changes tick files hosts workflowChanges workflowTick".split(" ");
const OF_ONE_FOLDER = "task taskJobs workflow workflowNodes workflowNode".split(" ");

it("names an unread file in every answer that may rest on it, and in no other", async () => {
  const names = Object.keys(QUESTIONS).filter((name) => !WITHOUT_CAVEATS.includes(name));
  const silentAfter = async (...paths) => {
    for (const path of paths) await service.upload("alpha", path, gzipSync("x".repeat(1000)).fill(255, 10));
    await service.caughtUp();
    const answers = await Promise.all(names.map((name) => clients.service[name](samples[name])));
    return names.filter((_, at) => !answers[at].caveats.some(({ kind }) => kind === "unread-files"));
  };
  expect(await silentAfter()).toEqual(names);
  expect(await silentAfter("pegasus/sweep2/old.gz")).toEqual(OF_ONE_FOLDER);
  expect(await silentAfter("pegasus/sweep/old.gz", "crab/crab_ttbar/old.gz")).toEqual([]);
});
