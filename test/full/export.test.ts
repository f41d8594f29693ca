import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { execute, logText, submit, T0, terminate } from "../support/condor-log.ts";

const tools =
  process.env.JOBTRAIL_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "jobtrail-tools");
const installed = join(tools, "duckdb/bin/duckdb");
const duckdb = (sql) =>
  JSON.parse(execFileSync(existsSync(installed) ? installed : "duckdb", ["-json", "-c", sql], { encoding: "utf8" }));

const LOGS = ["examples/pbs", "examples/slurm", "examples/condor"];

it.each([
  ["jobs", "parquet", "all time"],
  ["runs", "ndjson", "all time"],
  ["runs", "csv", "all time"],
  ["runs", "parquet", "window"],
])("writes %s as %s whose hours DuckDB adds up to usage's (%s)", async (table, format, window) => {
  const { jobs } = await jobtrailJson(["jobs", ...LOGS, "--outcome", "succeeded"]);
  const ends = jobs.map(({ ended }) => ended).sort((a, b) => a - b);
  const flags = window === "window" ? ["--from", String(Math.floor(ends[ends.length >> 1] / 3600) * 3600)] : [];
  const file = join(folderWith(), `${table}.${format}`);
  expect(await jobtrail(["export", table, ...LOGS, ...flags, "--output", file])).toMatchObject({ code: 0, stdout: "" });
  const { total } = await jobtrailJson(["usage", ...LOGS, ...flags, "--system", "all"]);
  const [sums] = duckdb(
    `SELECT sum(coreHours) c, sum(gpuHours) g, typeof(max(${table === "jobs" ? "ended" : '"end"'})) t FROM '${file}'`,
  );
  expect(total.coreHours).toBeGreaterThan(0);
  if (flags.length === 0) expect(total.gpuHours).toBeGreaterThan(0);
  expect(Number(sums.c)).toBeCloseTo(total.coreHours, 6);
  expect(Number(sums.g)).toBeCloseTo(total.gpuHours, 6);
  expect(sums.t).toMatch(/^TIMESTAMP/);
});

it("keeps ids as text, over several row groups", async () => {
  const ids = Array.from({ length: 21_000 }, (_, proc) => `1001.${proc}`);
  const cwd = folderWith({
    "job.log": logText(ids.flatMap((id) => [submit(id, T0), execute(id, T0), terminate(id, T0 + 3600)])),
  });
  expect((await jobtrail(["export", "jobs", "job.log", "--output", "jobs.parquet"], { cwd })).code).toBe(0);
  const sql = `SELECT count(DISTINCT id) ids, sum(coreHours) c, epoch(min(submitted)) t FROM '${cwd}/jobs.parquet'`;
  expect(duckdb(sql)).toEqual([{ ids: ids.length, c: ids.length, t: T0 }]);
});

it("writes an empty table that can be read, and leaves other files alone", async () => {
  const log = logText([submit("1.0", T0)]);
  const cwd = folderWith({ "a.log": log, "b.log": log, "kept.csv": "last good\n" });
  await jobtrail(["export", "runs", "a.log", "--output", "runs.parquet"], { cwd });
  expect(duckdb(`SELECT count(id) n FROM '${cwd}/runs.parquet'`)).toEqual([{ n: 0 }]);
  expect((await jobtrail(["export", "jobs", "--output", "a.log", "b.log"], { cwd })).code).toBe(2);
  expect((await jobtrail(["export", "jobs", "missing.log", "--output", "kept.csv"], { cwd })).code).toBe(2);
  expect(readdirSync(cwd)).toEqual(["a.log", "b.log", "kept.csv", "runs.parquet"]);
  expect(["a.log", "kept.csv"].map((name) => readFileSync(join(cwd, name), "utf8"))).toEqual([log, "last good\n"]);
});
