import * as z from "zod";
import { openApiDocument } from "../openapi.ts";
import { type Route, route } from "../route.ts";
import { alertRoutes } from "./alerts.ts";
import { changeRoutes } from "./changes.ts";
import { dashboardRoute } from "./dashboard.ts";
import { diagnosisRoutes } from "./diagnosis.ts";
import { distributionRoutes } from "./distributions.ts";
import { fileRoutes } from "./files.ts";
import { jobRoutes } from "./jobs.ts";
import { machineRoutes } from "./machines.ts";
import { metricRoutes } from "./metrics.ts";
import { nodeRoutes } from "./nodes.ts";
import { reportRoutes } from "./report.ts";
import { taskRoutes } from "./tasks.ts";
import { usageRoutes } from "./usage.ts";
import { workflowRoutes } from "./workflows.ts";

export const ROUTES: readonly Route[] = [
  ...reportRoutes,
  ...machineRoutes,
  ...diagnosisRoutes,
  ...distributionRoutes,
  ...metricRoutes,
  ...jobRoutes,
  ...taskRoutes,
  ...alertRoutes,
  ...changeRoutes,
  ...fileRoutes,
  ...nodeRoutes,
  ...usageRoutes,
  ...workflowRoutes,
  dashboardRoute,
  route({
    path: "/v1/health",
    summary: "Whether the API answers",
    response: z.object({ status: z.literal("ok") }),
    open: true,
    handle: async () => ({ status: "ok" as const }),
  }),
  route({
    path: "/v1/openapi.json",
    summary: "This document",
    response: z.record(z.string(), z.unknown()),
    open: true,
    handle: async () => openApiDocument(ROUTES),
  }),
];
