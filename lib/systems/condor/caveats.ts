import type { Caveat } from "../../core/caveat.ts";
import type { Scope } from "../../core/dataset.ts";
import { missingHistory } from "./model/history-files.ts";
import { type Gap, missingRotations } from "./model/rotations.ts";

const GAPS_NAMED = 3;

const isoTime = (time: number) => `${new Date(time * 1000).toISOString().slice(0, 16)}Z`;

function describe({ log, after, before }: Gap): string {
  const [first, last] = [after.sequence + 1, before.sequence - 1];
  const numbers = first === last ? `file ${first}` : `files ${first} to ${last}`;
  return `${numbers} of ${log}, written between ${isoTime(after.created)} and ${isoTime(before.created)}`;
}

function latestOf(gaps: readonly string[]): string {
  const more = gaps.length > GAPS_NAMED ? `; and ${gaps.length - GAPS_NAMED} earlier gaps` : "";
  return gaps.slice(-GAPS_NAMED).join("; ") + more;
}

async function globalLogMessage({ dataset, from = 0, to = Infinity }: Scope, host: string) {
  const all = await missingRotations(dataset, host);
  const gaps = all.filter(({ after, before }) => before.created >= from && after.created < to);
  if (gaps.length === 0) return null;
  return (
    `The global event log lacks ${latestOf(gaps.map(describe))}. Jobs of that time are ` +
    "missing or seem unfinished. Add those files or HTCondor's history, and raise EVENT_LOG_MAX_SIZE and " +
    "EVENT_LOG_MAX_ROTATIONS so that files outlast the time between two reads."
  );
}

async function historyMessage(scope: Scope, host: string) {
  const gaps = await missingHistory(scope.dataset, host, scope);
  if (gaps.length === 0) return null;
  const spans = gaps.map(({ of, from, to }) => `between ${isoTime(from)} and ${isoTime(to)} (${of})`);
  return (
    `HTCondor's history seems to lack a file ${latestOf(spans)}, as job ids skip. Jobs that ended then are missing. Add ` +
    "that file, and raise MAX_HISTORY_LOG and MAX_HISTORY_ROTATIONS so that files outlast the time between two reads."
  );
}

/** One for each host whose global event log, or whose history, skips a rotation within the window. */
export async function rotationCaveats(scope: Scope): Promise<Caveat[]> {
  const ofHost = async (host: string): Promise<Caveat[]> => {
    const messages = await Promise.all([globalLogMessage(scope, host), historyMessage(scope, host)]);
    return messages.flatMap((message) => (message ? { kind: "missing-rotation", host, message } : []));
  };
  return (await Promise.all(scope.hosts.map(ofHost))).flat();
}
