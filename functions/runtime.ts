import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics } from "@aws-lambda-powertools/metrics";
import type { Context } from "aws-lambda";
import { defaultClients, type Services } from "../lib/service/services.ts";
import { METRICS_NAMESPACE, settingsFrom } from "../lib/service/settings.ts";

type Handler<Event, Result> = (event: Event, context: Context) => Promise<Result>;

/** A Lambda entry point. It reads its settings on the first call, and publishes its counts after each. */
export function lambdaFunction<Event, Result>(
  name: string,
  create: (services: Services) => Handler<Event, Result>,
): Handler<Event, Result> {
  const serviceName = process.env.POWERTOOLS_SERVICE_NAME ?? name;
  const log = new Logger({ serviceName });
  const metrics = new Metrics({ namespace: METRICS_NAMESPACE, serviceName });
  const counts = new Map<string, number>();
  const count = (metric: string, amount = 1) => void counts.set(metric, (counts.get(metric) ?? 0) + amount);
  let handler: Handler<Event, Result> | undefined;

  return async (event, context) => {
    log.addContext(context);
    handler ??= create({
      ...defaultClients(),
      settings: settingsFrom(process.env),
      log,
      count,
      now: () => Date.now() / 1000,
    });
    try {
      return await handler(event, context);
    } finally {
      for (const [metric, amount] of counts) metrics.addMetric(metric, "Count", amount);
      if (counts.size > 0) metrics.publishStoredMetrics();
      counts.clear();
    }
  };
}
