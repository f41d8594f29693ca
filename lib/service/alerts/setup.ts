import { type Alerting, activeRules } from "../../questions/alerts/config.ts";
import type { ReportHooks } from "../aggregate/hooks.ts";
import type { Services } from "../services.ts";
import { deliverAlerts } from "./deliver.ts";
import { raiseDigests } from "./digests.ts";
import { reviewDue, reviewEntities } from "./raise.ts";

/** Alerts are raised within each tick, and sent after the ticks, so that one call's alerts share their messages. */
export function alertHooks(alerting: Alerting): ReportHooks {
  const rules = activeRules(alerting.config);
  const raiseDueAlerts = (services: Services) => reviewDue(services, rules);
  const sendAlerts = (services: Services) => deliverAlerts(services, alerting);
  // Last, so that a slow digest holds up no alert. The next call sends it.
  const raiseDueDigests = (services: Services, hasTime: () => boolean) =>
    raiseDigests(services, alerting.config, hasTime);
  return {
    steps: [
      (services, { changed }) => {
        const subjects = [...changed].flatMap(([host, refs]) => refs.map(({ kind, id }) => ({ host, kind, id })));
        return reviewEntities(services, rules, subjects);
      },
    ],
    scheduledTasks: [raiseDueAlerts, sendAlerts, raiseDueDigests],
  };
}
