import * as z from "zod";
import { pbsUsage, USAGE_DIMENSIONS } from "../../../systems/pbs/questions/usage.ts";
import { next, paging, text } from "../parameters.ts";
import { route } from "../route.ts";
import { reportFilters } from "./report.ts";

const sums = {
  jobs: z.int().describe("Jobs whose last run ended in the window"),
  failedJobs: z.int(),
  coreHours: z.number().describe("Of all runs, the lost ones too"),
  cpuHours: z.number(),
  cpuEfficiency: z.number().nullable().describe("CPU time over core time, of the runs that report CPU time"),
  reruns: z.int(),
  lostCoreHours: z.number().describe("Of the runs that were put back to run again"),
};

const by = z.enum(USAGE_DIMENSIONS);

export const usageRoutes = [
  route({
    path: "/v1/usage",
    summary: "PBS jobs, core-hours, CPU efficiency and time lost to reruns, by user, group, account or queue",
    query: {
      by: by.optional().describe("`user` by default"),
      user: text.optional(),
      group: text.optional(),
      account: text.optional(),
      queue: text.optional(),
      from: reportFilters.from,
      to: reportFilters.to,
      ...paging,
    },
    response: z.object({
      by,
      total: z.object(sums).describe("Over all pages"),
      usage: z.array(z.object({ name: z.string().nullable(), ...sums })).describe("Most core-hours first"),
      next,
    }),
    keptUntilTick: true,
    handle: async ({ dataset, hosts, query }) => pbsUsage(dataset, await hosts(), query),
  }),
];
