import * as z from "zod";
import { machineDetail } from "../../../questions/machine.ts";
import { JOB_SYSTEMS } from "../../../systems/index.ts";
import { text } from "../parameters.ts";
import { HttpError } from "../problem.ts";
import { route } from "../route.ts";
import { reportFilters, runSums } from "./report.ts";

const step = z.enum(["hour", "day"]);

export const machineRoutes = [
  route({
    path: "/v1/machines/{machine}",
    summary: "One machine's good, failed and preempted time, over time, and the jobs of its latest failed runs",
    params: { machine: text },
    query: { ...reportFilters, step: step.optional().describe("By default a day (UTC)") },
    response: z.object({
      machine: z.string(),
      sites: z.array(z.string()),
      total: z.object(runSums).describe("Over the window if one was asked for, else over all time"),
      step,
      from: z.int().describe("Of the series: by default 30 days or 48 hours before `to`"),
      to: z.int().describe("Of the series: by default the end of the last day of logs"),
      series: z.array(z.object({ from: z.int(), to: z.int(), ...runSums })),
      sampleJobs: z.array(z.object({ host: z.string(), system: z.enum(JOB_SYSTEMS), id: z.string(), at: z.int() })),
    }),
    keptUntilTick: true,
    async handle({ dataset, hosts, services, params, query }) {
      const detail = await machineDetail(dataset, await hosts(), services.now(), params.machine, query);
      if (!detail)
        throw new HttpError(404, "No run has ended on a machine of that name; /v1/report lists the machines");
      return detail;
    },
  }),
];
