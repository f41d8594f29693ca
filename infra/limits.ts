import type { FunctionName } from "./function-names.ts";

/** Lambda shares out CPU by memory, and this much gets one core. Work that is bound by CPU costs the same with less. */
const ONE_CORE_MB = 1769;

export const FUNCTION_SIZES: Record<FunctionName, { memoryMb: number; timeoutSeconds: number }> = {
  ingest: { memoryMb: ONE_CORE_MB, timeoutSeconds: 300 },
  report: { memoryMb: ONE_CORE_MB, timeoutSeconds: 240 },
  // The gateway gives up after 30 s on an integration, and after 10 s on an authorizer.
  api: { memoryMb: ONE_CORE_MB, timeoutSeconds: 29 },
  authorizer: { memoryMb: 256, timeoutSeconds: 9 },
};

/** Six times the function's limit, so that a batch which Lambda retries under throttling is not delivered twice. */
export const VISIBILITY_SECONDS = 6 * FUNCTION_SIZES.ingest.timeoutSeconds;

/** A message that fails this often becomes a dead letter. */
export const DELIVERY_ATTEMPTS = 5;

/** The least that Lambda allows a queue. */
export const STATUS_REPORT_CONCURRENCY = 2;

/** For each large route that needs no token, as anyone may ask for it and the account pays for the bytes. */
export const OPEN_ROUTE_THROTTLE = { ThrottlingRateLimit: 1, ThrottlingBurstLimit: 20 };

export const REPORT_INTERVAL_SECONDS = 60;
