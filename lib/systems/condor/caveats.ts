import type { Caveat } from "../../core/caveat.ts";
import type { Scope } from "../../core/dataset.ts";
import { type Gap, missingRotations } from "./model/rotations.ts";

const GAPS_NAMED = 3;

const isoTime = (time: number) => `${new Date(time * 1000).toISOString().slice(0, 16)}Z`;

function describe({ log, after, before }: Gap): string {
  const [first, last] = [after.sequence + 1, before.sequence - 1];
  const numbers = first === last ? `file ${first}` : `files ${first} to ${last}`;
  return `${numbers} of ${log}, written between ${isoTime(after.created)} and ${isoTime(before.created)}`;
}

/** One for each host whose global event log skips a rotation within the window. */
export async function rotationCaveats({ dataset, hosts, from = 0, to = Infinity }: Scope): Promise<Caveat[]> {
  const ofHost = async (host: string): Promise<Caveat[]> => {
    const all = await missingRotations(dataset, host);
    const gaps = all.filter(({ after, before }) => before.created >= from && after.created < to);
    if (gaps.length === 0) return [];
    const more = gaps.length > GAPS_NAMED ? `; and ${gaps.length - GAPS_NAMED} earlier gaps` : "";
    const message =
      `The global event log lacks ${gaps.slice(-GAPS_NAMED).map(describe).join("; ")}${more}. Jobs of that time are ` +
      "missing or seem unfinished. Add those files or HTCondor's history, and raise EVENT_LOG_MAX_SIZE and " +
      "EVENT_LOG_MAX_ROTATIONS so that files outlast the time between two reads.";
    return [{ kind: "missing-rotation", host, message }];
  };
  return (await Promise.all(hosts.map(ofHost))).flat();
}
