import { createReportHandler } from "../lib/service/aggregate/handler.ts";
import { alertingOnAws } from "../lib/service/alerts/on-aws.ts";
import { alertHooks } from "../lib/service/alerts/setup.ts";
import { lambdaFunction } from "./runtime.ts";

export const handler = lambdaFunction("report", (services) =>
  createReportHandler(services, alertHooks(alertingOnAws(process.env))),
);
