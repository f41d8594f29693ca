import { readdirSync, readFileSync } from "node:fs";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { SETTING_VARIABLES } from "../../lib/service/settings.ts";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { execute, logText, submit, T0, terminate } from "../support/condor-log.ts";

const EVENTS = new URL("../../events/", import.meta.url);
const LOG = logText([submit("7.0", T0), execute("7.0", T0 + 60, { site: "Site_A" }), terminate("7.0", T0 + 660)]);
const CONTEXT = { functionName: "test", awsRequestId: "request-1", getRemainingTimeInMillis: () => 60_000 };

const FUNCTIONS = {
  ingest: () => import("../../functions/ingest.ts"),
  report: () => import("../../functions/report.ts"),
  api: () => import("../../functions/api.ts"),
  authorizer: () => import("../../functions/authorizer.ts"),
};

let backing;
let token;
let printed;

beforeEach(async () => {
  backing = await startBacking();
  const { endpoint, credentials, services } = backing;
  vi.stubEnv("AWS_ENDPOINT_URL", endpoint);
  vi.stubEnv("AWS_ACCESS_KEY_ID", credentials.accessKeyId);
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", credentials.secretAccessKey);
  for (const [setting, value] of Object.entries(services.settings))
    vi.stubEnv(SETTING_VARIABLES[setting], String(value));
  token = (await createToken(services, { name: "test", hosts: null, created: 0, expires: null })).secret;
  printed = [];
  for (const stream of [process.stdout, process.stderr]) {
    vi.spyOn(stream, "write").mockImplementation((line) => printed.push(String(line)) > 0);
  }
  // Each function reads its environment once.
  vi.resetModules();
});

afterEach(async () => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await backing.stop();
});

/** Runs a sample through the Lambda entry point that its name begins with. */
async function run(file) {
  const event = JSON.parse(readFileSync(new URL(file, EVENTS), "utf8").replaceAll("TOKEN", token));
  return (await FUNCTIONS[file.split("-")[0]]()).handler(event, CONTEXT);
}

function upload(path) {
  const { s3, settings } = backing.services;
  return s3.send(new PutObjectCommand({ Bucket: settings.bucket, Key: `logs/submit1/${path}`, Body: LOG }));
}

async function filesRead() {
  const { entries } = await storedDataset(backing.services).files("submit1", { limit: 10 });
  return entries.map(({ path, status }) => [path, status]);
}

async function ingestAndReport() {
  await upload("run1/job.log");
  await run("ingest-upload.json");
  // As Lambda would. The sweep waits while the queue has a backlog.
  for (const { id } of [...backing.queue.messages.values()]) await backing.queue.remove(id);
  await run("report-schedule.json");
}

const printedJson = () => printed.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));

const CHECKS = {
  "ingest-upload.json": async (file) => {
    await upload("run1/job.log");
    expect(await run(file)).toEqual({ batchItemFailures: [] });
    expect(await filesRead()).toEqual([["run1/job.log", "read"]]);
    expect(printedJson()).toEqual([
      expect.objectContaining({
        level: "INFO",
        message: "File read",
        path: "run1/job.log",
        function_request_id: "request-1",
      }),
      expect.objectContaining({ _aws: expect.anything(), FilesRead: 1, BytesRead: LOG.length }),
    ]);
  },
  "ingest-encoded-key.json": async (file) => {
    await upload("café runs/a+b 100%.log");
    expect(await run(file)).toEqual({ batchItemFailures: [] });
    expect(await filesRead()).toEqual([["café runs/a+b 100%.log", "read"]]);
  },
  "ingest-test-event.json": async (file) => {
    expect(await run(file)).toEqual({ batchItemFailures: [] });
    expect(await storedDataset(backing.services).hosts()).toEqual([]);
  },
  "ingest-partial-failure.json": async (file) => {
    await upload("run1/job.log");
    expect(await run(file)).toEqual({
      batchItemFailures: [{ itemIdentifier: "00000000-0000-4000-8000-000000000002" }],
    });
    expect(await filesRead()).toEqual([["run1/job.log", "read"]]);
  },
  "report-schedule.json": async () => {
    await ingestAndReport();
    expect(printedJson().at(-1)).toMatchObject({ Ticks: 1, ReportRuns: 1, SweptUploads: 0 });
  },
  "api-report.json": async (file) => {
    await ingestAndReport();
    const { statusCode, body } = await run(file);
    expect(statusCode).toBe(200);
    expect(JSON.parse(body)).toMatchObject({ counts: { Completed: 1 }, sites: { Site_A: { goodSeconds: 600 } } });
  },
  "api-job.json": async (file) => {
    await ingestAndReport();
    expect(JSON.parse((await run(file)).body)).toMatchObject({ id: "7.0", runs: [{ site: "Site_A", seconds: 600 }] });
  },
  "api-no-token.json": async (file) => {
    const { statusCode, headers } = await run(file);
    expect([statusCode, headers["content-type"]]).toEqual([401, "application/problem+json"]);
  },
  "authorizer-request.json": async (file) => {
    expect(await run(file)).toMatchObject({ isAuthorized: true });
    token = "jt_not_a_token";
    expect(await run(file)).toMatchObject({ isAuthorized: false });
  },
};

it.each(readdirSync(EVENTS))("handles %s", async (file) => {
  expect(Object.keys(CHECKS)).toContain(file);
  await CHECKS[file](file);
});
