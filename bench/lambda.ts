import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { startBacking } from "../lib/serve/backing.ts";
import { SETTING_VARIABLES } from "../lib/service/settings.ts";
import { storedDataset } from "../lib/service/store/stored-dataset.ts";
import { DIST } from "../scripts/build/paths.ts";
import { pbsLog } from "./pbs-log.ts";
import { poolLog } from "./support/logs.ts";
import { percentile, QUIET_ENV, run } from "./support/processes.ts";
import { megabytes, result, whole } from "./support/results.ts";

const BUNDLE = JSON.stringify(pathToFileURL(join(DIST, "functions/ingest/index.mjs")).href);
const MEMORY_BYTES = 512 * 2 ** 20;
/** What Lambda gives Node at 512 MB. The function has more only for the CPU that comes with it. */
const HEAP_FLAGS = ["--max-old-space-size=461", "--max-semi-space-size=25"];

const IMPORT = `const t = performance.now(); await import(${BUNDLE}); console.log(performance.now() - t)`;
const INGEST = `
  const { handler } = await import(${BUNDLE});
  const body = JSON.stringify({ Records: [{ s3: { object: { key: process.argv[1] } } }] });
  const answer = await handler({ Records: [{ messageId: "1", body }] }, { getRemainingTimeInMillis: () => 300000 });
  console.log(answer.batchItemFailures.length === 0 ? process.resourceUsage().maxRSS * 1024 : NaN)`;

function repeated(count: number, text: (at: number) => string): string {
  return Array.from({ length: count }, (_, at) => text(at)).join("");
}

/** The files that hold most in memory: full batches, one subject with very many facts, and those read whole. */
const HEAVY_FILES: Record<string, () => string | Buffer> = {
  "20,000 jobs": () => readFileSync(poolLog(20_000).path),
  "the same in gzip": () => gzipSync(readFileSync(poolLog(20_000).path), { level: 1 }),
  "one job of 20,000 runs": () =>
    repeated(20_000, (at) => {
      const stamp = (offset: number) => new Date((1_740_960_000 + at * 600 + offset) * 1000).toISOString().slice(0, 19);
      return `001 (7.0.0) ${stamp(0)} Job executing on host: <10.0.${at >> 8}.${at & 255}:9618>\n...\n004 (7.0.0) ${stamp(300)} Job was evicted.\n...\n`;
    }),
  "PBS accounting of 30,000 jobs": () => [...pbsLog({ jobs: 30_000, dialect: "pro" }).files.values()].join(""),
  "qstat of 50,000 jobs": () =>
    repeated(
      50_000,
      (at) =>
        `Job Id: ${at}.srv\n    Job_Name = run${at}\n    Job_Owner = ann@login\n    job_state = R\n    queue = batch\n    exec_host = n${at % 900}/0\n    Variable_List = ${"A=b,".repeat(250)}\n\n`,
    ),
};

export async function lambda(): Promise<void> {
  const imports = Array.from({ length: 11 }, () =>
    Number(run([process.execPath, "--input-type=module", "-e", IMPORT]).stdout),
  );
  const importTime = percentile(imports, 0.5);
  result("Importing the ingest bundle", `${whole(importTime)} ms`, ["150 ms", importTime < 150]);

  const peaks: [string, number][] = [];
  for (const [name, content] of Object.entries(HEAVY_FILES)) {
    const { services, endpoint, credentials, stop } = await startBacking();
    const settings = Object.entries(SETTING_VARIABLES).map(([setting, variable]) => [
      variable,
      Reflect.get(services.settings, setting),
    ]);
    const env = {
      ...QUIET_ENV,
      ...Object.fromEntries(settings),
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    };
    const Key = "logs/pool/file";
    await services.s3.send(new PutObjectCommand({ Bucket: services.settings.bucket, Key, Body: content() }));
    const args = [...HEAP_FLAGS, "--input-type=module", "-e", INGEST, Key];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    const [file] = (await storedDataset(services).files("pool", { limit: 1 })).entries;
    if (file?.status !== "read") throw new Error(`The file of ${name} was not read: ${JSON.stringify(file)}`);
    peaks.push([name, Number(stdout.trim().split("\n").at(-1))]);
    await stop();
  }
  const measured = peaks.map(([name, peak]) => `${name}: ${megabytes(peak)}`).join("; ");
  result("Peak memory of that bundle", measured, ["512 MB", peaks.every(([, peak]) => peak < MEMORY_BYTES)]);
}
