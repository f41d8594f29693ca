import * as z from "zod";
import { usage } from "../../../questions/usage/usage.ts";
import { JOB_SYSTEMS } from "../../../systems/index.ts";
import { next, paging, text, wholeNumber } from "../parameters.ts";
import { route } from "../route.ts";
import { reportFilters } from "./report.ts";

const sums = {
  jobs: z.int().describe("Jobs whose last run ended in the window"),
  failedJobs: z.int(),
  coreHours: z.number().describe("Of all runs, the lost ones too"),
  cpuHours: z.number(),
  cpuEfficiency: z.number().nullable().describe("CPU time over core time, of the runs that report CPU time"),
  reruns: z.int(),
  lostCoreHours: z.number().describe("Of the runs that were requeued, evicted or held"),
  gpuHours: z.number(),
};

export const usageRoutes = [
  route({
    path: "/v1/usage",
    summary: "Jobs, core-hours, GPU-hours, CPU efficiency and lost time",
    query: {
      by: text.optional().describe("One or two of user (the default), group, account, queue, site, system and month"),
      system: z.enum([...JOB_SYSTEMS, "all"]).optional(),
      site: text.optional(),
      month: text.optional().describe("YYYY-MM, in place of from and to"),
      timezone: text.optional().describe("Of months; UTC by default"),
      prorate: z
        .enum(["true", "false"])
        .transform((value) => value === "true")
        .optional(),
      capacity: wholeNumber(1, 1e9).optional(),
      causes: wholeNumber(0, 1000).optional(),
      user: text.optional(),
      group: text.optional(),
      account: text.optional(),
      queue: text.optional(),
      from: reportFilters.from,
      to: reportFilters.to,
      ...paging,
    },
    response: z.object({
      by: z.string(),
      system: z.string(),
      from: z.int().nullable(),
      to: z.int().nullable(),
      prorated: z.boolean(),
      utilisation: z
        .object({
          cores: z.number(),
          gpus: z.number().nullable(),
          source: z.enum(["stated", "seen"]),
          from: z.int(),
          to: z.int(),
          coreShare: z.number(),
          gpuShare: z.number().nullable(),
        })
        .nullable(),
      lostByCause: z.array(
        z.object({
          outcome: z.string(),
          cause: z.string().nullable(),
          runs: z.int(),
          coreHours: z.number(),
          gpuHours: z.number(),
        }),
      ),
      causeCount: z.int(),
      caveats: z.array(z.object({ kind: z.string(), host: z.string().nullable(), message: z.string() })),
      total: z.object(sums).describe("Over all pages"),
      usage: z
        .array(z.object({ name: z.string().nullable(), keys: z.record(z.string(), z.string().nullable()), ...sums }))
        .describe("Most core-hours first"),
      next,
    }),
    handle: async ({ dataset, hosts, query, services }) => usage(dataset, await hosts(), services.now(), query),
  }),
];
