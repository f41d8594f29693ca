/**
 * Whether a workflow's cost in the service is linear in its size.
 *
 *   npx tsx bench/workflow-ingest.ts [NODES...]
 *
 * The whole service runs in this process, so CPU time includes the embedded bucket and tables. Job files arrive in a
 * scattered order, the two logs grow in ten steps, a tick follows every 300 uploads, and the DAG file and the braindump
 * come last. Small files are sent singly, and then in packs as by `sync --pack`.
 * Each line gives the tables' requests and the bytes that passed to and from them.
 */
import assert from "node:assert/strict";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { PACK_FOLDER } from "../lib/core/format.ts";
import { encodePack } from "../lib/parse/file-pack.ts";
import { PlainLogger } from "../lib/serve/plain-logger.ts";
import { type Runtime, startRuntime } from "../lib/serve/runtime.ts";
import { logKey } from "../lib/service/store/log-key.ts";
import type { WorkflowDetail } from "../lib/systems/pegasus/questions/answers.ts";
import { groupsOf, inParallel } from "../lib/util/concurrency.ts";
import { T0, UUID, workflowFiles } from "../test/support/workflow.ts";

const UPLOADS_PER_TICK = 300;
const LOG_STEPS = 10;
const JOBSTATE = "jobstate.log";

type Upload = [path: string, content: string];

/** Every twentieth node fails once. */
function filesOf(nodes: number): Record<string, string> {
  const attempts = (index: number) => [
    ...(index % 20 === 0 ? [{ exitCode: 1, error: "no input\n" }] : []),
    { stdout: "done\n" },
  ];
  const node = (index: number) => ({
    name: `step_ID${index}`,
    transformation: `step${index % 7}`,
    parents: index >= 100 ? [`step_ID${index - 100}`] : undefined,
    attempts: attempts(index),
  });
  return workflowFiles({ nodes: Array.from({ length: nodes }, (_, index) => node(index)) });
}

function uploadsOf(files: Record<string, string>): Upload[][] {
  const entries = Object.entries(files);
  const jobFiles = entries.filter(([path]) => path.includes("/"));
  const scatter = (index: number) => Math.imul(index, 0x9e3779b1) >>> 0;
  const scattered = [...jobFiles.entries()].sort(([a], [b]) => scatter(a) - scatter(b)).map(([, file]) => file);
  const rounds = groupsOf(scattered, UPLOADS_PER_TICK);
  const isLog = ([path]: Upload) => path === JOBSTATE || path.endsWith(".dagman.out");
  for (const [index, round] of rounds.entries()) {
    const stepAt = (at: number) => Math.floor((at * LOG_STEPS) / rounds.length);
    if (stepAt(index + 1) === stepAt(index)) continue;
    const grown = ([path, text]: Upload): Upload => [
      path,
      text.slice(0, Math.ceil((text.length * stepAt(index + 1)) / LOG_STEPS)),
    ];
    round.push(...entries.filter(isLog).map(grown));
  }
  return [
    ...rounds,
    ...entries
      .filter((file) => !file[0].includes("/") && !isLog(file))
      .reverse()
      .map((file) => [file]),
  ];
}

function packed(uploads: readonly Upload[], round: number): [string, string | Buffer][] {
  const isSmall = ([path]: Upload) => path.includes("/");
  const files = uploads
    .filter(isSmall)
    .map(([path, text]) => ({ path, modifiedMs: 1000 * T0, bytes: Buffer.from(text) }));
  const pack: [string, Buffer] = [`${PACK_FOLDER}/${1000 * T0 + round}-0.pack`, encodePack(files)];
  return [...(files.length > 0 ? [pack] : []), ...uploads.filter((upload) => !isSmall(upload))];
}

async function upload(
  { services, backing, report }: Runtime,
  uploads: readonly [string, string | Buffer][],
): Promise<void> {
  await inParallel(uploads, ([path, text]) =>
    services.s3.send(
      new PutObjectCommand({
        Bucket: services.settings.bucket,
        Key: logKey({ host: "h", path }),
        Body: Buffer.from(text),
      }),
    ),
  );
  while (backing.queue.messages.size > 0) await sleep(20);
  await report();
}

/** Of the strings and bytes in a request or an answer. */
function sizeOf(value: unknown): number {
  if (typeof value === "string" || value instanceof Uint8Array) return value.length;
  return typeof value === "object" && value
    ? Object.values(value).reduce<number>((sum, part) => sum + sizeOf(part), 0)
    : 0;
}

/** Returns a function that runs some work and tells what it cost. */
function meter({ services }: Runtime) {
  const traffic = { requests: 0, bytes: 0 };
  services.dynamo.middlewareStack.add(
    (next) => async (call) => {
      const result = await next(call);
      traffic.requests++;
      traffic.bytes += sizeOf(call.input) + sizeOf({ ...result.output, $metadata: null });
      return result;
    },
    { step: "initialize" },
  );
  return async (work: () => Promise<unknown>) => {
    const [before, cpu] = [{ ...traffic }, process.cpuUsage()];
    await work();
    const { user, system } = process.cpuUsage(cpu);
    return {
      requests: traffic.requests - before.requests,
      kilobytes: (traffic.bytes - before.bytes) / 1000,
      cpuMs: (user + system) / 1000,
    };
  };
}

async function measure(nodes: number, inPacks: boolean): Promise<void> {
  const files = filesOf(nodes);
  const runtime = await startRuntime({
    intervalSeconds: 86_400,
    log: new PlainLogger((line) => console.log(line)),
    settings: { settleSeconds: 0, sweepSeconds: 86_400 },
  });
  try {
    await runtime.report();
    const costOf = meter(runtime);
    const show = async (label: string, per: number, work: () => Promise<unknown>) => {
      const { requests, kilobytes, cpuMs } = await costOf(work);
      const [count, size, time] = [requests, kilobytes, cpuMs].map((total) => (total / per).toFixed(1));
      console.log(`  ${label}: ${count} requests, ${size} kB, ${time} ms of CPU`);
    };
    console.log(`${nodes} nodes, ${Object.keys(files).length} files, ${inPacks ? "in packs" : "singly"}`);
    await show("ingest, for each node", nodes, async () => {
      for (const [at, round] of uploadsOf(files).entries()) await upload(runtime, inPacks ? packed(round, at) : round);
    });
    await show("one more line in jobstate.log", 1, () =>
      upload(runtime, [[JOBSTATE, `${files[JOBSTATE]}${T0 + 86_400} step_ID1 SUBMIT 900000.0 campus - 900000\n`]]),
    );

    const { api, token } = runtime.connection;
    let body = "";
    for (const query of ["", "?limit=1000"]) {
      await show(`GET /v1/workflows/{id}${query}`, 1, async () => {
        const response = await fetch(`${api}/v1/workflows/${UUID}${query}`, {
          headers: { authorization: `Bearer ${token}` },
        });
        body = await response.text();
      });
    }
    const { counts, statistics } = JSON.parse(body) as WorkflowDetail;
    const failures = Math.ceil(nodes / 20);
    assert.deepEqual([counts.Completed, counts.Idle], [nodes - 1, 1]);
    assert.deepEqual([statistics.jobSeconds, statistics.badputSeconds], [10 * (nodes + failures), 10 * failures]);
    console.log(`  that answer: ${(Buffer.byteLength(body) / 1e6).toFixed(1)} MB`);
  } finally {
    await runtime.stop();
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000];
console.log(`${cpus()[0]?.model}, Node ${process.version}`);
for (const nodes of sizes) for (const inPacks of [false, true]) await measure(nodes, inPacks);
