import { expect, it } from "vitest";
import { logText, randomPool, T0 } from "../../support/condor-log.ts";
import { jobsIn, parse } from "./support.ts";

const pool = randomPool({ seed: 3, jobs: 300, until: T0 + 5 * 3600 });

it("gives a generated pool's own tally of states and sites", async () => {
  const { jobs, sites, events, status } = await parse(pool.text);
  expect(Object.values(pool.counts).every((count) => count > 0)).toBe(true);
  expect(Object.fromEntries(Object.values(jobs).map(({ id, state }) => [id, state]))).toEqual(pool.states);
  expect(sites).toMatchObject(pool.sites);
  expect(Object.keys(sites).sort()).toEqual(Object.keys(pool.sites).sort());
  expect([events, status]).toEqual([pool.events.length, "read"]);
});

it.each([
  { encoding: "xml" },
  { encoding: "json" },
  { encoding: "json", dates: "utc" },
  { dates: "utc" },
  { dates: "legacy" },
])("gives the same jobs from a log written as %o", async (style) => {
  const written = logText(pool.events, { ...style, offset: 9 * 3600 });
  expect(await jobsIn(written, { timezone: "Asia/Tokyo" })).toEqual(await jobsIn(pool.text));
});
