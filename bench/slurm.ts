import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jobtrail, peakMemory, run } from "./support/processes.ts";
import { megabytes, result, whole } from "./support/results.ts";

const ROWS = 1_000_000;
const HEADER =
  "JobID|JobIDRaw|Cluster|User|Group|Account|Partition|State|Reason|ExitCode|Submit|Start|End|ElapsedRaw|AllocCPUS|" +
  "ReqTRES|AllocTRES|NodeList|TotalCPU|MaxRSS|JobName\n";

/** A job of one hour on four cores, one every five seconds. */
function rowsOf(job: number, steps: readonly string[]): string {
  const [id, user, submit] = [4_000_000 + job, job % 300, 1_740_000_000 + job * 5];
  const run = `0:0|${submit}|${submit + (job % 900)}|${submit + (job % 900) + 3600}|3600|4`;
  const tres = "billing=4,cpu=4,gres/gpu=1,mem=16G,node=1";
  const own = `${id}|${id}|demo|user${user}|group${user % 20}|project${user % 40}|batch|COMPLETED|None|${run}|${tres}|${tres}|n${job % 500}|03:20:00||sample-${job}\n`;
  const ofStep = (step: string) =>
    `${id}.${step}|${id}.${step}|demo|||||COMPLETED||${run}||${tres}|n${job % 500}|40:0${job % 10}.125|${9000 + (job % 7000)}K|${step}\n`;
  return own + steps.map(ofStep).join("");
}

/** The peak memory of the whole `usage` process on a million rows of `sacct`, for each job in them. */
export function slurm(): void {
  for (const steps of [[], ["batch", "extern"]]) {
    const folder = mkdtempSync(join(tmpdir(), "jobtrail-bench-"));
    try {
      const [path, jobs] = [join(folder, "sacct.txt"), Math.ceil(ROWS / (1 + steps.length))];
      appendFileSync(path, HEADER);
      for (let first = 0; first < jobs; first += 10_000) {
        const length = Math.min(10_000, jobs - first);
        appendFileSync(path, Array.from({ length }, (_, job) => rowsOf(first + job, steps)).join(""));
      }
      const usage = jobtrail("usage", path, "--format", "json");
      const { stdout, seconds } = run(usage);
      assert.equal(JSON.parse(stdout).total.coreHours, jobs * 4);
      const peak = peakMemory(usage);
      result(
        `\`usage\` on a million \`sacct\` rows of ${whole(jobs)} jobs`,
        `${seconds.toFixed(1)} s, ${megabytes(peak)}: ${whole(peak / jobs)} bytes a job`,
        ["under 1 KB a job", peak / jobs < 1000],
      );
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
}
