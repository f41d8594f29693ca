import * as z from "zod";
import { FINDING_KINDS } from "../../../core/finding.ts";
import { diagnose } from "../../../questions/diagnosis/diagnose.ts";
import { SYSTEM_NAMES } from "../../../systems/index.ts";
import { next, paging, time } from "../parameters.ts";
import { route } from "../route.ts";

const kind = z.enum(FINDING_KINDS);
const system = z.enum(SYSTEM_NAMES);

const finding = z
  .object({
    kind,
    subject: z.string(),
    key: z.string().describe("Stays the same while the trouble lasts"),
    host: z.string().describe("Where the sample jobs are"),
    system,
    hoursLost: z.number(),
    coreHoursLost: z.number().describe("The same time, with each job's multiplied by its cores. It ranks the findings"),
    summary: z.string().describe("The evidence in words"),
    sampleJobs: z.array(z.string()).describe("Ids of jobs, names of a workflow's nodes, or a task's job numbers"),
    advice: z.string(),
  })
  .catchall(z.union([z.number(), z.string(), z.boolean(), z.null(), z.array(z.string())]))
  .describe("Its other fields are its evidence, which depends on its kind");

export const diagnosisRoutes = [
  route({
    path: "/v1/diagnosis",
    summary: "What is wrong, with evidence and advice, most hours lost first",
    query: {
      system: system.optional(),
      kind: kind.optional(),
      from: time.optional().describe("A whole day (UTC); by default a week before `to`"),
      to: time.optional().describe("A whole day (UTC); by default the end of each system's last day of logs"),
      at: time.optional().describe("The time that ages and silence are measured at; by default the present hour"),
      ...paging,
    },
    response: z.object({
      at: z.int(),
      windows: z.array(z.object({ system, from: z.int(), to: z.int() })).describe("The days examined"),
      total: z.int(),
      counts: z.partialRecord(kind, z.int()),
      findings: z.array(finding),
      next,
    }),
    handle: async ({ dataset, hosts, services, query }) => diagnose(dataset, await hosts(), services.now(), query),
  }),
];
