import { createIngestHandler } from "../lib/service/ingest/handler.ts";
import { lambdaFunction } from "./runtime.ts";

export const handler = lambdaFunction("ingest", (services) => createIngestHandler(services));
