// npm run bench [-- NAME...] prints the tables of docs/performance.md.
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { ensureBuilt } from "../scripts/build/targets.ts";
import { backlog } from "./backlog.ts";
import { ads } from "./condor-ads.ts";
import { cost } from "./cost.ts";
import { crab } from "./crab.ts";
import { forecast } from "./forecast.ts";
import { history } from "./history.ts";
import { lambda } from "./lambda.ts";
import { offline } from "./offline.ts";
import { reports } from "./reports.ts";
import { scale } from "./scale.ts";
import { slurm } from "./slurm.ts";
import { run } from "./support/processes.ts";
import { upload, writes } from "./upload.ts";

/** These two print their own lines, from a process whose heap nothing else has used. */
const script = (name: string) => () => {
  const path = fileURLToPath(new URL(name, import.meta.url));
  console.log(`\n${run([process.execPath, "--import", "tsx", path]).stdout}`);
};
const listing = script("pbs-listing.ts");
const [pbs, workflows] = [script("pbs-parse.ts"), script("workflow-ingest.ts")];

const BENCHMARKS = new Map<string, () => unknown>(
  Object.entries({
    offline,
    reports,
    ads,
    upload,
    writes,
    scale,
    history,
    backlog,
    lambda,
    cost,
    pbs,
    listing,
    workflows,
    crab,
    forecast,
    slurm,
  }),
);

process.env.AWS_EC2_METADATA_DISABLED = "true";
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

const chosen = (process.argv.length > 2 ? process.argv.slice(2) : [...BENCHMARKS.keys()]).map((name) => {
  const benchmark = BENCHMARKS.get(name);
  if (!benchmark) throw new Error(`There is no benchmark "${name}". Choose from: ${[...BENCHMARKS.keys()].join(", ")}`);
  return benchmark;
});
await ensureBuilt(["command", "functions"]);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log("| What | Measured | Target |\n| --- | --- | --- |");
for (const benchmark of chosen) await benchmark();
