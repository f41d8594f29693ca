import { type Alerting, activeRules } from "../../questions/alerts/config.ts";
import type { ReportHooks } from "../aggregate/hooks.ts";
import type { Services } from "../services.ts";
import { deliverAlerts } from "./deliver.ts";
import { reviewDue, reviewEntities } from "./raise.ts";

/** Alerts are raised within each tick, and sent after the ticks, so that one call's alerts share their messages. */
export function alertHooks(alerting: Alerting): ReportHooks {
  const rules = activeRules(alerting.config);
  const raiseDueAlerts = (services: Services) => reviewDue(services, rules);
  const sendAlerts = (services: Services) => deliverAlerts(services, alerting);
  return {
    steps: [
      (services, { changed }) => {
        const subjects = [...changed].flatMap(([host, refs]) => refs.map(({ kind, id }) => ({ host, kind, id })));
        return reviewEntities(services, rules, subjects);
      },
    ],
    scheduledTasks: [raiseDueAlerts, sendAlerts],
  };
}
