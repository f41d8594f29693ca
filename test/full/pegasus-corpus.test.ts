import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { storedDataset } from "../../lib/service/store/stored-dataset.ts";
import { JOB_FILES } from "../../lib/systems/pegasus/entities/job-files.ts";
import { stemId } from "../../lib/systems/pegasus/paths.ts";
import { startService } from "../support/service.ts";
import { offlineAnswers, readWorkflow, serviceAnswers, uploadInPieces } from "../support/workflow-answers.ts";

// The corpus holds other people's files, so it lives beside the checkout.
const CORPUS = join(import.meta.dirname, "../../../shared/corpus/pegasus");
const cases = existsSync(CORPUS)
  ? readdirSync(CORPUS).filter((name) => existsSync(join(CORPUS, name, "expected.json")))
  : [];

function load(name) {
  const { files, timezone = "UTC" } = JSON.parse(readFileSync(join(CORPUS, name, "expected.json"), "utf8"));
  return { timezone, files: Object.fromEntries(files.map((path) => [path, readFileSync(join(CORPUS, name, path))])) };
}

describe.runIf(cases.length > 0)("the Pegasus corpus", () => {
  let service: Awaited<ReturnType<typeof startService>>;
  beforeAll(async () => {
    service = await startService();
  });
  afterAll(() => service.stop());

  it.each(cases)("%s, uploaded shuffled and cut at random bytes, gives the offline answer", async (name) => {
    const { files, timezone } = load(name);
    const seed = Number(process.env.SEED ?? 1) * 100 + cases.indexOf(name);
    await uploadInPieces(service, name, files, { seed, metadata: { timezone } });
    expect(await serviceAnswers(service, name)).toEqual(await offlineAnswers(files, { timezone, host: name }));

    // Some cases hold job files of no workflow, which no route shows.
    const { reading } = await readWorkflow(files, { timezone, host: name });
    const stored = storedDataset(service.services);
    for (const stem of new Set(Object.keys(files).map(stemId))) {
      expect(await stored.items(JOB_FILES, name, stem)).toEqual(await reading.dataset.items(JOB_FILES, name, stem));
    }
    expect(service.logged).toEqual([]);
  });

  it("agrees with the summary that pegasus-statistics printed", async () => {
    const { files } = load("v5-held-then-removed");
    const summary = readFileSync(join(CORPUS, "v5-held-then-removed/statistics/summary.txt"), "utf8");
    const numbers = (label) =>
      new RegExp(`^${label} +(.*)`, "m")
        .exec(summary)[1]
        .match(/[\d.]+/g)
        .map(Number);
    const { statistics, wallSeconds } = await (await readWorkflow(files)).detail();

    expect(Object.values(statistics.tasks)).toEqual(numbers("Tasks"));
    expect(Object.values(statistics.jobs)).toEqual(numbers("Jobs"));
    expect(Object.values(statistics.subWorkflows)).toEqual(numbers("Sub-Workflows"));
    expect([Math.floor(wallSeconds / 60), wallSeconds % 60]).toEqual(numbers("Workflow wall time"));
    expect(statistics.jobSeconds).toBeCloseTo(numbers("Cumulative job wall time +:")[0], 2);
    expect([statistics.submitSideJobSeconds]).toEqual(numbers("Cumulative job wall time as seen from submit side"));
    expect([statistics.badputSeconds]).toEqual(numbers("Cumulative job badput wall time +:"));
    expect([statistics.submitSideBadputSeconds]).toEqual(
      numbers("Cumulative job badput wall time as seen from submit side"),
    );
  });
});
