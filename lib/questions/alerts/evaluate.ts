import { type Alert, alertId, alertOf } from "../../core/alert.ts";
import type { Outcome } from "../../core/alert-rule.ts";
import type { Dataset } from "../../core/dataset.ts";
import type { Json } from "../../util/json.ts";
import type { ActiveRule } from "./config.ts";

/** What the rules know of one subject or host. */
export interface Watch {
  memory: Record<string, Json>;
  wakeAt: Record<string, number>;
  /** How many alerts of each kind it has had. */
  raised: Record<string, number>;
}

export const NEW_WATCH: Watch = { memory: {}, wakeAt: {}, raised: {} };

/** A subject, or with the kind `hosts` the host itself. */
export interface Watched {
  host: string;
  kind: string;
  id: string;
}

const RETRY_SECONDS = 60;

export const HOSTS = "hosts";

export function watchedType({ rule }: ActiveRule): string {
  return rule.watches === HOSTS ? HOSTS : rule.watches.name;
}

export interface Evaluation {
  dataset: Dataset;
  now: number;
  rules: readonly ActiveRule[];
  /** Unless it throws, the rule that failed keeps its memory and is tried again later. */
  onError(rule: string, error: unknown): void;
}

/** Runs the rules that watch `watched` on its newest item, or for a host on the time of its last upload. */
export async function evaluate(
  { dataset, now, rules, onError }: Evaluation,
  watched: Watched,
  item: unknown,
  before: Watch,
): Promise<{ watch: Watch; alerts: Alert[] }> {
  const { host } = watched;
  const watch: Watch = { memory: { ...before.memory }, wakeAt: { ...before.wakeAt }, raised: { ...before.raised } };
  const alerts: Alert[] = [];
  for (const { rule, options } of rules.filter((active) => watchedType(active) === watched.kind)) {
    if (rule.watches === HOSTS && now < (before.wakeAt[rule.kind] ?? 0)) continue;
    const situation = { host, dataset, now, options, memory: before.memory[rule.kind] ?? null };
    const check = async () =>
      rule.watches === HOSTS ? rule.check(Number(item), situation) : rule.check(item, situation);
    const outcome = await check().catch((error: unknown): Outcome<Json> => {
      onError(rule.kind, error);
      return { wakeAt: now + RETRY_SECONDS };
    });
    if (outcome.memory === null) delete watch.memory[rule.kind];
    else if (outcome.memory !== undefined) watch.memory[rule.kind] = outcome.memory;
    if (outcome.wakeAt === undefined) delete watch.wakeAt[rule.kind];
    else watch.wakeAt[rule.kind] = Math.ceil(Math.max(outcome.wakeAt, now + 1));
    for (const notice of outcome.notices ?? []) {
      const kind = notice.kind ?? rule.kind;
      const number = (watch.raised[kind] ?? 0) + 1;
      watch.raised[kind] = number;
      const id = alertId([host, watched.kind, watched.id, kind, number]);
      alerts.push(alertOf(notice, { id, kind, host, at: Math.floor(now) }));
    }
  }
  return { watch, alerts };
}
