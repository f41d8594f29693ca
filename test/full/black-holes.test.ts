import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bundled } from "../support/bundled.ts";
import { folderWith, jobtrailJson } from "../support/cli.ts";

const { trial } = await bundled("test/questions/diagnosis/trial.ts");

/** The rule was tuned on seeds 1 to 800. Tune on those again, never on these. */
const FIRST_SEED = 100_001;
const GENERATOR = "bench/support/big-condor-log.mjs";

it.each([
  ["ordinary", 0.95, FIRST_SEED, {}],
  ["harsh", 0.9, FIRST_SEED, { harsh: true }],
  // A guard against regressions only. The rate over more seeds is in docs/diagnosis-method.md.
  ["shadow-exception", 0.95, 1, { exceptions: true }],
])(
  "on 200 %s pools finds %f of the black holes, and blames a healthy machine in at most 2",
  { timeout: 300_000 },
  async (pools, share, firstSeed, options) => {
    const { holes, missed, wronged, withBug, badSites, badSitesNamed, sitesWronged } = await trial(
      firstSeed,
      200,
      options,
    );
    const atNamedSite = missed.filter(({ isSiteNamed }) => isSiteNamed).length;
    console.log({
      pools,
      withBug,
      holes,
      missed: missed.length,
      atNamedSite,
      wronged: wronged.length,
      badSites,
      badSitesNamed,
    });
    expect(1 - missed.length / holes).toBeGreaterThanOrEqual(share);
    expect(wronged.length).toBeLessThanOrEqual(2);
    expect(sitesWronged).toEqual([]);
  },
);

it("names the one broken machine among 280 in a log of 20,000 jobs", async () => {
  const file = join(folderWith(), "big.log");
  execFileSync(process.execPath, [GENERATOR, "20000", file]);
  const { findings } = await jobtrailJson(["diagnose", file]);
  const aboutPlaces = findings.filter(({ kind }) => /^(black-hole|site)/.test(kind));
  expect(aboutPlaces).toMatchObject([{ kind: "black-hole", subject: "wn13.site2.example.org" }]);
});
