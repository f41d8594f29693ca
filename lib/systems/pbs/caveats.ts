import type { Caveat } from "../../core/caveat.ts";
import type { Scope } from "../../core/dataset.ts";
import { groupBy } from "../../core/rows.ts";
import { isoDate } from "./model/days.ts";
import { coveredDays, type Gap, missingDays } from "./model/missing-days.ts";

const GAPS_NAMED = 10;
/** A longer gap is named by its ends. */
const DAYS_NAMED = 4;

function describe({ firstDay, lastDay, before, after, isCut }: Gap): string {
  if (isCut) return `the end of ${isoDate(firstDay)} (${before} stops early)`;
  const length = lastDay - firstDay + 1;
  const days =
    length > DAYS_NAMED
      ? `${isoDate(firstDay)} to ${isoDate(lastDay)}`
      : Array.from({ length }, (_, day) => isoDate(firstDay + day)).join(", ");
  return `${days} (${before === after ? `within ${after}` : `between ${before} and ${after}`})`;
}

function messageOf(gaps: readonly Gap[]): string {
  const server = gaps[0]?.server;
  const more = gaps.length > GAPS_NAMED ? `; and ${gaps.length - GAPS_NAMED} more gaps` : "";
  return (
    `The PBS accounting${server ? ` of ${server}` : ""} lacks ${gaps.slice(0, GAPS_NAMED).map(describe).join("; ")}${more}. ` +
    "Jobs that ended then are not counted, or seem unfinished. Add those days' files from server_priv/accounting."
  );
}

/** One for each server that lacks days of accounting within the window. */
export async function missingDayCaveats({ dataset, hosts, from, to }: Scope): Promise<Caveat[]> {
  const ofHost = async (host: string) => {
    const gaps = await missingDays(dataset, host, await coveredDays(dataset, host), { from, to });
    return groupBy(gaps, ({ server }) => server).map((own) => ({
      kind: "missing-days",
      host,
      message: messageOf(own),
    }));
  };
  return (await Promise.all(hosts.map(ofHost))).flat();
}
