import { ALERT_METRICS, alertId, alertOf, DIGEST_KIND } from "../../core/alert.ts";
import type { Span } from "../../core/window.ts";
import { type AlertConfig, type DigestAudience, digestAudiences } from "../../questions/alerts/config.ts";
import type { Digest } from "../../questions/digest/answer.ts";
import { digestOf } from "../../questions/digest/digest.ts";
import { headline } from "../../questions/digest/outline.ts";
import { DAY } from "../../util/time.ts";
import { findZone, UTC } from "../../util/zone.ts";
import type { Services } from "../services.ts";
import { Documents } from "../store/documents.ts";
import { hiddenHosts } from "../store/host-settings.ts";
import { storedDataset } from "../store/stored-dataset.ts";
import { tableOf } from "../store/table.ts";
import { alertKey, enqueue, getAlerts, storeAlert, UNROUTED } from "./store.ts";

const SCHEDULE = { pk: "digest-schedule", sk: "last" };
/** After a longer stop, one digest covers this much. */
const LONGEST_SECONDS = 7 * DAY;
/** The time of day may have been changed by a little. */
const SHORTEST_SECONDS = 3600;

type Schedule = NonNullable<AlertConfig["digest"]>;

/** The latest instant, up to `now`, at which the zone's clocks showed the time of day. */
export function lastDue({ at, timezone }: Schedule, now: number): number {
  const zone = findZone(timezone) ?? UTC;
  const [hour = 0, minute = 0] = at.split(":").map(Number);
  const wall = Math.floor((now + zone.offsetAt(now)) / DAY) * DAY + hour * 3600 + minute * 60;
  const today = zone.earlierInstant(wall);
  return today <= now ? today : zone.earlierInstant(wall - DAY);
}

function isQuiet({ finished, broken, findings, usage, caveats, forecast }: Digest): boolean {
  const listed = [finished, broken, findings, usage, caveats].some((list) => list.length > 0);
  return !listed && forecast.dated + forecast.blocked + forecast.unknown === 0;
}

/** Its key comes from its time and audience alone, and it is put only if absent: a crash or a twin cannot make another. */
async function raiseDigest(services: Services, { hosts, owner, channels }: DigestAudience, period: Span) {
  const identity = { id: alertId([DIGEST_KIND, period.to, JSON.stringify([hosts, owner])]), at: period.to };
  const [stored] = await getAlerts(services, [alertKey(identity)]);
  if (stored) return enqueue(services, UNROUTED, alertKey(identity));
  const dataset = storedDataset(services);
  const hidden = await hiddenHosts(services);
  const covered = (await dataset.hosts()).filter((host) => hosts?.includes(host) ?? !hidden.includes(host));
  const digest = await digestOf({ dataset, hosts: covered, now: services.now() }, { ...period, owner });
  if (isQuiet(digest)) return;
  const notice = { subject: owner ?? "everything", owner, title: "Digest", summary: headline(digest) };
  // With no host, only a token for all hosts lists it.
  const alert = alertOf(notice, { ...identity, kind: DIGEST_KIND, host: "" });
  const deliveries = channels.map((channel) => ({ channel, state: "pending" as const, at: null, error: null }));
  await storeAlert(services, alert, { deliveries, digest });
  services.count(ALERT_METRICS.raised);
}

/** Stores the digests that are due, each from where the last ended. A new schedule begins with its next time of day. */
export async function raiseDigests(services: Services, config: AlertConfig, hasTime: () => boolean): Promise<void> {
  if (!config.digest) return;
  const schedule = new Documents<{ until: number }>(tableOf(services, "reports"));
  const [last, to] = [await schedule.get(SCHEDULE), lastDue(config.digest, services.now())];
  if (last) {
    if (to - last.body.until < SHORTEST_SECONDS) return;
    const period = { from: Math.max(last.body.until, to - LONGEST_SECONDS), to };
    const failures: unknown[] = [];
    for (const audience of digestAudiences(config)) {
      if (!hasTime()) return;
      await raiseDigest(services, audience, period).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
  await schedule.write(SCHEDULE, last, { until: to });
}
