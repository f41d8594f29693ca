import * as z from "zod";
import { JOB_STATES } from "../../../core/job.ts";
import { DEFAULT_MACHINES, MAX_MACHINES, siteReport, siteSeries } from "../../../questions/report.ts";
import { JOB_SYSTEMS } from "../../../systems/index.ts";
import { text, time, wholeNumber } from "../parameters.ts";
import { route } from "../route.ts";

export const runSums = {
  goodJobs: z.int(),
  badJobs: z.int(),
  badRuns: z.int().describe("Failed jobs, and runs that exited and were requeued"),
  goodSeconds: z.int(),
  badSeconds: z.int(),
  preemptedSeconds: z.int().describe("The sum of evictedSeconds, heldSeconds and removedSeconds"),
  evictedSeconds: z.int(),
  heldSeconds: z.int(),
  removedSeconds: z.int(),
  preemptedRuns: z.int(),
};

const siteSums = z.object({ ...runSums, avgImageSizeMb: z.number().nullable() });
const siteTotals = { total: siteSums, sites: z.record(z.string(), siteSums) };

export const reportFilters = {
  system: z.enum(JOB_SYSTEMS).optional(),
  site: text.optional(),
  from: time.optional().describe("Runs that ended at or after this whole hour"),
  to: time.optional().describe("Runs that ended before this whole hour"),
};

const step = z.enum(["hour", "day"]);

export const reportRoutes = [
  route({
    path: "/v1/report",
    summary: "Jobs by state, and good, failed and preempted time by site and machine",
    query: {
      ...reportFilters,
      machines: wholeNumber(0, MAX_MACHINES).optional().describe(`How many machines; ${DEFAULT_MACHINES} by default`),
    },
    response: z.object({
      counts: z.record(z.enum(JOB_STATES), z.int()).describe("The present, whatever the window and the site"),
      ...siteTotals,
      machines: z
        .array(z.object({ machine: z.string(), site: z.string(), ...runSums, sampleJobs: z.array(z.string()) }))
        .describe("Most failed runs first"),
      machineCount: z.int(),
    }),
    keptUntilTick: true,
    handle: async ({ dataset, hosts, query }) => siteReport(dataset, await hosts(), query),
  }),
  route({
    path: "/v1/report/series",
    summary: "The site report for each hour or day in which a run ended, oldest first",
    query: { ...reportFilters, step: step.optional().describe("By default a day (UTC)") },
    response: z.object({ step, series: z.array(z.object({ from: z.int(), to: z.int(), ...siteTotals })) }),
    keptUntilTick: true,
    handle: async ({ dataset, hosts, query }) => siteSeries(dataset, await hosts(), query),
  }),
];
