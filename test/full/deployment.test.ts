import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, afterEach, beforeAll, expect, it, vi } from "vitest";
import { ROUTES } from "../../lib/service/api/routes.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { deploy } from "../support/aws/deployment.ts";
import { unusedGrants } from "../support/aws/iam.ts";
import { jobtrail, jobtrailJson } from "../support/cli.ts";
import { evict, execute, logText, randomPool, submit, T0 } from "../support/condor-log.ts";
import { ownTask, RUNNING, statusText } from "../support/crab.ts";
import { startReceiver } from "../support/crab-receiver.ts";
import { startIssuer } from "../support/issuer.ts";
import { dataPaths } from "../support/route-samples.ts";

// One deployment's life, in order: the last tests judge the calls that the earlier ones made.
const folder = mkdtempSync(join(tmpdir(), "jobtrail-deployment-"));
const logs = join(folder, "logs");
let aws: Awaited<ReturnType<typeof deploy>>;
let issuer: Awaited<ReturnType<typeof startIssuer>>;
let token: string;

const admin = (...args: string[]) =>
  jobtrail([...args, "--outputs", aws.outputsFile], { env: { AWS_ENDPOINT_URL: aws.moto.endpoint } });
const newToken = async (...args: string[]) => (await admin("token", "create", "test", ...args)).stdout.trim();
const request = (path: string, bearer: string | null = token, headers = {}) =>
  fetch(aws.stack.outputs.ApiUrl + path, {
    headers: { ...headers, ...(bearer && { authorization: `Bearer ${bearer}` }) },
  });
const get = async (path: string) => (await request(path)).json();

async function upload(host: string, path: string, body: string | Buffer) {
  const file = join(logs, host, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, body);
  // Old enough to have settled, so that no message waits out a delay.
  const Metadata = { timezone: "UTC", mtime: String(T0 + 365 * 86_400) };
  await aws.s3.putObject({
    Bucket: aws.stack.outputs.Bucket,
    Key: `logs/${host}/${path}`,
    Body: Buffer.from(body),
    Metadata,
  });
}

const errorsSeen = new Set<string>();
/** What the functions have logged as errors since the last call. */
function takeErrors() {
  const lines = Object.values(aws.functions).flatMap(({ log }) => log);
  const fresh = lines.filter((line) => line.includes('"level":"ERROR"') && !errorsSeen.has(line));
  for (const line of fresh) errorsSeen.add(line);
  return fresh.map((line) => JSON.parse(line)).map(({ message, error }) => `${message}: ${error?.message}`);
}

async function catchUp() {
  await aws.drainQueue();
  await aws.runSchedule();
  expect(takeErrors()).toEqual([]);
}

async function expectOfflineAnswers(host: string) {
  const env = { JOBTRAIL_URL: aws.stack.outputs.ApiUrl, JOBTRAIL_TOKEN: token };
  for (const query of [["report"], ["jobs"], ["jobs", "--state", "Completed"]]) {
    const args = [...query, "--host", host];
    const [served, offline] = await Promise.all([
      jobtrailJson(args, { env }),
      jobtrailJson([...args, "."], { cwd: join(logs, host) }),
    ]);
    expect(served).toEqual(offline);
  }
}

/** Fills each run of a route's parameters from the first entry of the list above it. */
async function withRealValues(route: string): Promise<string> {
  const [, list, parameters, rest] = /^(.*?)((?:\/\{\w+\})+)(.*)$/.exec(route) ?? [];
  if (!list) return route;
  const answer = await get(list === "/v1/machines" ? "/v1/report?host=alpha" : list);
  const [entry] = answer[list.split("/").at(-1)] ?? Object.values(answer).find(Array.isArray);
  const values = parameters.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(entry[name] ?? entry.taskName));
  return withRealValues(list + values + rest);
}

beforeAll(async () => {
  issuer = await startIssuer();
  const alerts = join(folder, "alerts.json");
  writeFileSync(alerts, JSON.stringify({ channels: { chat: { type: "webhook", kinds: ["test"] } } }));
  aws = await deploy(folder, { alerts, oidc: issuer.settings, tickHistoryDays: 30 });
  token = await newToken();
}, 300_000);

afterEach(() => expect(aws.checkpoint.refused(), "calls that the roles do not allow").toEqual([]));

afterAll(async () => {
  await Promise.all([aws?.stop(), issuer?.stop()]);
  rmSync(folder, { recursive: true });
});

it("finds an upload whose event was lost, by the sweep", async () => {
  await upload("alpha", "lost.log", logText([submit("9000.0", T0)]));
  await aws.sqs.purgeQueue({ QueueUrl: aws.stack.outputs.QueueUrl });
  await catchUp();
  expect((await get("/v1/report")).counts.Wait).toBe(0);
  await catchUp();
  expect((await get("/v1/report")).counts.Wait).toBe(1);
});

it("gives the offline answers for a log that grows, is copied and is deleted, driven by S3's own events", async () => {
  const log = Buffer.from(randomPool({ seed: 11, jobs: 25 }).text);
  await upload("alpha", "run 1/a+b é.log", log.subarray(0, log.indexOf("\n...\n", log.length / 2) + 5));
  await catchUp();
  await upload("alpha", "run 1/a+b é.log", log);
  await upload("alpha", "copy.log", log);
  await upload("alpha", "gone.log", "");
  await aws.s3.deleteObject({ Bucket: aws.stack.outputs.Bucket, Key: "logs/alpha/gone.log" });
  // With no time to spare, ingest hands files back to its queue.
  await aws.drainQueue(0);
  await aws.runSchedule();
  await expectOfflineAnswers("alpha");
});

it("stores and replaces documents that are too large for one item", async () => {
  // A job that ran at thousands of sites, with names that do not compress, outgrows its item, its rollup and its sheets.
  const site = (n: number) => createHash("shake256", { outputLength: 180 }).update(String(n)).digest("base64url");
  const run = (n: number) => [execute("1.0", T0 + 2 * n, { site: site(n) }), evict("1.0", T0 + 2 * n + 1)];
  for (const runs of [2000, 2001]) {
    await upload(
      "large",
      "job.log",
      logText([submit("1.0", T0), ...Array.from({ length: runs }, (_, n) => run(n)).flat()]),
    );
    await catchUp();
  }
  const { total, sites } = await get("/v1/report?host=large");
  expect([total.preemptedSeconds, Object.keys(sites).length]).toEqual([2001, 2001]);
  expect((await get("/v1/jobs/large/condor/1.0")).runs).toHaveLength(2001);
});

it("answers every route of the API, with the examples of every system read", async () => {
  const examples = fileURLToPath(new URL("../../examples", import.meta.url));
  for (const path of readdirSync(examples, { recursive: true, encoding: "utf8" })) {
    // Moto is slow, and HTCondor has had its turn.
    if (!path.startsWith("condor") && statSync(join(examples, path)).isFile())
      await upload("examples", path, readFileSync(join(examples, path)));
  }
  await catchUp();
  await catchUp();
  for (const { path } of ROUTES) {
    const filled = await withRealValues(path);
    const response = await request(filled);
    expect(response.status, `${filled}: ${await response.text()}`).toBe(200);
  }
});

it("sends alerts to the topic, and to a webhook whose address it finds in Parameter Store", async () => {
  const receiver = await startReceiver([500]);
  const parameter = { Name: "/jobtrail/Jobtrail/webhooks/chat", Type: "SecureString", Value: receiver.url };
  await new SSM(aws.moto.config).putParameter(parameter);
  const testing = admin("test-alert");
  await vi.waitFor(
    async () => {
      await aws.runSchedule();
      expect(receiver.alerts("test")).toHaveLength(1);
    },
    { timeout: 90_000, interval: 500 },
  );
  expect((await testing).stdout).toMatch(/^chat /m);
  expect(receiver.posts).toHaveLength(2);
  expect(aws.checkpoint.callsOf("report")).toContainEqual(
    expect.objectContaining({ action: "sns:Publish", resource: aws.stack.outputs.AlertTopicArn }),
  );
});

it("reads a status report from its own queue, while its message in the upload queue still waits", async () => {
  await upload("alpha", "lane/status.txt", ownTask(statusText(RUNNING), "lane"));
  const { Targets } = aws.stack.all("Events::Rule").find(({ EventPattern }) => EventPattern);
  await aws.sqs.sendMessage({
    QueueUrl: aws.stack.all("SQS::Queue").find(({ arn }) => arn === Targets[0].Arn).ref,
    MessageBody: JSON.stringify({ source: "aws.s3", detail: { object: { key: "logs/alpha/lane/status.txt" } } }),
  });
  await aws.drainQueue(undefined, 1);
  expect((await get("/v1/files?host=alpha&limit=1000")).files).toContainEqual(
    expect.objectContaining({ path: "lane/status.txt", status: "read" }),
  );
  await aws.drainQueue();
  await aws.runSchedule();
});

it("passes on an id that the gateway has decoded", async () => {
  const response = await request(`/v1/jobs/alpha/condor/${encodeURIComponent("a/b #1 100%41")}`);
  expect(await response.json()).toMatchObject({ status: 404, detail: expect.stringContaining("a/b #1 100%41") });
});

it("refuses no token, a revoked one, an expired one and another host's on every data route", async () => {
  const [revoked, beta] = await Promise.all([newToken(), newToken("--host", "beta")]);
  await admin("token", "revoke", revoked);
  const database = { dynamo: aws.dynamo, settings: { accessTable: aws.stack.outputs.AccessTable } };
  const { secret: expired } = await createToken(database, { name: "old", hosts: null, created: 1, expires: 2 });
  const [oidcBeta, oidcGuest] = await Promise.all([
    issuer.sign({ groups: ["beta"] }),
    issuer.sign({ groups: ["guests"] }),
  ]);
  // What a client might send in the hope of being taken for the authorizer.
  const claims = {
    caller: "admin",
    hosts: "alpha",
    "x-amzn-request-context": '{"authorizer":{"lambda":{"caller":"admin"}}}',
  };

  for (const path of dataPaths()) {
    const answers = [];
    for (const bearer of [null, revoked, expired, oidcGuest, beta, oidcBeta]) {
      const response = await request(`${path}?host=alpha`, bearer, claims);
      answers.push(`${response.status} ${(await response.json()).message ? "gateway" : "api"}`);
    }
    expect(answers, path).toEqual(["401 gateway", "403 gateway", "403 gateway", "403 gateway", "403 api", "403 api"]);
  }
  const allowed = await request("/v1/hosts", await issuer.sign({ groups: ["alpha"] }));
  expect((await allowed.json()).hosts).toMatchObject([{ host: "alpha" }]);
});

it("checks the token in the API too, whatever the gateway says", async () => {
  const requestContext = { domainName: "api", http: { method: "GET" }, authorizer: { lambda: { caller: "admin" } } };
  const event = { version: "2.0", rawPath: "/v1/hosts", headers: { authorization: "Bearer made-up" }, requestContext };
  expect(await aws.functions.api.invoke(event)).toMatchObject({ statusCode: 401 });
});

it("moves what keeps failing to the dead letters, which doctor reports and redrive clears", async () => {
  const { QueueUrl, DeadLetterQueueUrl, Bucket } = aws.stack.outputs;
  await upload("alpha", "late.log", logText([submit("9001.0", T0)]));
  const { Messages } = await aws.sqs.receiveMessage({ QueueUrl });
  await aws.sqs.deleteMessage({ QueueUrl, ReceiptHandle: Messages[0].ReceiptHandle });
  await aws.sqs.sendMessage({ QueueUrl: DeadLetterQueueUrl, MessageBody: Messages[0].Body });
  await aws.sqs.sendMessage({ QueueUrl, MessageBody: "{}" });
  await aws.drainQueue();
  expect(takeErrors()).toEqual(Array(5).fill("Ingest failed: The message is not an S3 event: it has no Records"));
  await aws.s3.putBucketNotificationConfiguration({ Bucket, NotificationConfiguration: {} });

  const { code, stdout } = await admin("doctor");
  expect(stdout.match(/^(failed|warning +alarms).*/gm)).toEqual([
    "failed   events   The bucket does not notify the queue, so only the sweep finds uploads",
    "failed   queue    Dead letters: 2",
    "warning  alarms   Nobody is told of alarms",
  ]);
  expect(code).toBe(1);
  expect(await admin("redrive", "--discard-foreign")).toMatchObject({ code: 0, stdout: "logs/alpha/late.log\n" });
  await catchUp();
  expect((await request("/v1/jobs/alpha/condor/9001.0")).status).toBe(200);
});

it("is found by its stack's name", async () => {
  const Outputs = Object.fromEntries(Object.entries(aws.stack.outputs).map(([key, Value]) => [key, { Value }]));
  const TemplateBody = JSON.stringify({ Resources: { Any: { Type: "AWS::SNS::Topic" } }, Outputs });
  await new CloudFormation(aws.moto.config).createStack({ StackName: "Jobtrail", TemplateBody });
  const add = (stack) =>
    jobtrail(["host", "add", "gamma", "--stack", stack], { env: { AWS_ENDPOINT_URL: aws.moto.endpoint } });
  expect(await add("Jobtrail")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("--tags Key=jobtrail-host,Value=gamma"),
  });
  expect((await get("/v1/hosts?host=gamma")).hosts).toHaveLength(1);
  expect(await add("Other")).toMatchObject({
    code: 2,
    stderr: "jobtrail: there is no stack Other in this account in us-east-1\n",
  });
});

it("publishes each metric of its own that an alarm watches, under the alarm's dimensions", () => {
  const lines = Object.values(aws.functions).flatMap(({ log }) => log.filter((line) => line.startsWith('{"_aws"')));
  const published = lines
    .map((line) => JSON.parse(line))
    .flatMap((values) =>
      values._aws.CloudWatchMetrics.flatMap(({ Namespace, Dimensions: [names], Metrics }) =>
        Metrics.map(({ Name }) => ({
          Namespace,
          MetricName: Name,
          Dimensions: names.map((Name) => ({ Name, Value: values[Name] })),
        })),
      ),
    );
  const watched = aws.stack.all("CloudWatch::Alarm").filter(({ Namespace }) => !Namespace.startsWith("AWS/"));
  expect(watched.length).toBeGreaterThan(0);
  for (const { Namespace, MetricName, Dimensions } of watched)
    expect(published).toContainEqual({ Namespace, MetricName, Dimensions });
});

it("grants no write that a function did not use", () => {
  const unused = aws.stack.functions.flatMap(({ name, statements }) =>
    unusedGrants(statements, aws.checkpoint.callsOf(name)).map((grant) => `${name} ${grant}`),
  );
  // Lambda itself writes the logs.
  expect(unused.filter((grant) => !/ (logs:|\w+:(Get|BatchGet|Query|List))/.test(grant))).toEqual([]);
});
