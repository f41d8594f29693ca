import * as z from "zod";
import { DELIVERY_STATES } from "../../alerts/alert.ts";
import { ALERT_KINDS } from "../../alerts/config.ts";
import { listAlerts } from "../../alerts/list.ts";
import { next, paging, text } from "../parameters.ts";
import { route } from "../route.ts";

const delivery = z.object({
  channel: z.string(),
  state: z.enum(DELIVERY_STATES),
  at: z.int().nullable().describe("When it was delivered or abandoned"),
  error: z.string().nullable().describe("Why the channel's last try failed"),
});

const alert = z.object({
  id: z.string().describe("A message that is repeated has the same id"),
  kind: z.string(),
  host: z.string().describe("Empty for a test alert that names none"),
  subject: z.string().describe("Such as a task's name"),
  at: z.int().describe("When it was raised"),
  owner: z.string().nullable(),
  title: z.string(),
  cause: z.string().nullable(),
  summary: z.string(),
  details: z.array(z.string()),
  quotes: z.array(z.string()).describe("A log's own words"),
  command: z.string().nullable().describe("Ready to paste into a shell"),
  links: z.array(z.object({ label: z.string(), url: z.string() })),
  delivered: z.boolean().describe("Every channel that it is routed to has taken it"),
  deliveries: z.array(delivery),
});

export const alertRoutes = [
  route({
    path: "/v1/alerts",
    summary: "The alerts of the last 90 days, newest first. A filter may leave a page empty with `next` set",
    query: { kind: z.enum(ALERT_KINDS).optional(), subject: text.optional(), owner: text.optional(), ...paging },
    response: z.object({ alerts: z.array(alert), next }),
    handle: ({ services, covers, query }) => listAlerts(services, services.now(), covers, query),
  }),
];
