import type { ListedAlert } from "../../core/alert.ts";
import { type AlertFilters, matchesFilters } from "../../core/alert.ts";
import { allEntries } from "../../core/dataset.ts";
import { MAX_LIMIT } from "../../core/paging.ts";
import type { Reading } from "../../core/system.ts";
import { type AlertConfig, activeRules, alertConfig } from "./config.ts";
import { evaluate, HOSTS, NEW_WATCH } from "./evaluate.ts";

/** The alerts that a new service would raise if these files were uploaded to it now. */
export async function previewAlerts(
  { dataset, host }: Pick<Reading, "dataset" | "host">,
  config: AlertConfig | undefined,
  now: number,
  filters: AlertFilters = {},
) {
  // Every file is here already, so a rule has nothing to wait for.
  const rules = activeRules(config ?? alertConfig()).map(({ rule, options }) => ({
    rule,
    options: "waitSeconds" in options ? { ...options, waitSeconds: 0 } : options,
  }));
  const onError = (_rule: string, error: unknown) => {
    throw error;
  };
  const alerts: ListedAlert[] = [];
  const review = async (kind: string, id: string, item: unknown) => {
    const raised = await evaluate({ dataset, now, rules, onError }, { host, kind, id }, item, NEW_WATCH);
    alerts.push(...raised.alerts.map((alert) => ({ ...alert, delivered: false, deliveries: [] })));
  };
  for (const kind of new Set(rules.map(({ rule }) => rule.watches))) {
    if (kind === HOSTS) await review(HOSTS, host, now);
    else {
      const ids = new Set<string>();
      for await (const { id } of allEntries((after) => dataset.rows(kind, host, { after, limit: MAX_LIMIT })))
        ids.add(id);
      for (const id of ids) await review(kind.name, id, (await dataset.items(kind, host, id)).at(-1));
    }
  }
  return alerts.filter((alert) => matchesFilters(alert, filters));
}
