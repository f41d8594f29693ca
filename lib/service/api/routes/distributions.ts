import * as z from "zod";
import { distributions, GROUPINGS } from "../../../questions/distributions.ts";
import { text, time } from "../parameters.ts";
import { route } from "../route.ts";
import { reportFilters } from "./report.ts";

const seconds = z.int().nullable();
const spread = z.object({ count: z.int(), mean: seconds, p50: seconds, p90: seconds, p99: seconds });
const times = {
  wait: spread.describe("Seconds queued before each run, holds aside, counted when the run starts"),
  run: spread.describe("Seconds of the last run of each job that exited, counted when it ends"),
};
const grouped = {
  total: z.object(times),
  groups: z.array(z.object({ name: z.string().nullable(), ...times })).describe("The busiest first"),
};
const by = z.enum(GROUPINGS);
const step = z.enum(["hour", "day"]);

export const distributionRoutes = [
  route({
    path: "/v1/distributions",
    summary: "Queue wait and run time at the 50th, 90th and 99th percentile, by site or queue and over time",
    query: {
      ...reportFilters,
      from: time.optional().describe("A whole hour, or a whole day with step=day"),
      to: time.optional().describe("A whole hour, or a whole day with step=day"),
      queue: text.optional(),
      by: by.optional().describe("By default the site"),
      step: step.optional().describe("Adds a series"),
    },
    response: z.object({
      by,
      relativeError: z.number().describe("Each percentile is within this share of the true one"),
      ...grouped,
      step: step.nullable(),
      series: z.array(z.object({ from: z.int(), to: z.int(), ...grouped })),
    }),
    keptUntilTick: true,
    handle: async ({ dataset, hosts, query }) => distributions(dataset, await hosts(), query),
  }),
];
