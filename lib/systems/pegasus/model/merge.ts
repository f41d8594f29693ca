import { clusterOf, type NodeEvent } from "./events.ts";

type Events = NodeEvent[];

const hasState = (events: Events, state: string): boolean => events.some((event) => event.state === state);
const startOf = (events: Events): number => events[0]?.at ?? 0;

function clusterIn(events: Events): string | null {
  const id = events.find((event) => event.id)?.id;
  return id ? clusterOf(id) : null;
}

/** Numbers each event among those of its state, which is how two logs' accounts of one attempt are lined up. */
function occurrences(events: Events): string[] {
  const counts = new Map<string, number>();
  return events.map(({ state }) => {
    counts.set(state, (counts.get(state) ?? 0) + 1);
    return `${state} ${counts.get(state)}`;
  });
}

/** The first account, with the reasons that only the second gives, and with whatever the second logged after it. */
function combine(first: Events, second: Events): Events {
  const [firstKeys, secondKeys] = [occurrences(first), occurrences(second)];
  const reasons = new Map(secondKeys.map((key, index) => [key, second[index]?.reason]));
  const explained = first.map((event, index) => {
    const reason = reasons.get(firstKeys[index] ?? "");
    return reason && !event.reason ? { ...event, reason } : event;
  });
  const known = new Set(firstKeys);
  const later = second.slice(secondKeys.findLastIndex((key) => known.has(key)) + 1);
  // `.dagman.out` has a verdict for each process of a cluster, where `jobstate.log` may have one for all.
  return [...explained, ...(later[0]?.state === first.at(-1)?.state ? later.slice(1) : later)];
}

/** A log that ends before the attempt's submission may be behind the other. */
function endsInPre(attempts: readonly Events[], index: number): boolean {
  const early = ({ state }: NodeEvent) => state.startsWith("PRE_") && state !== "PRE_SCRIPT_FAILURE";
  return index === attempts.length - 1 && (attempts[index] ?? []).every(early);
}

/**
 * Joins two accounts of one node's attempts, either of which may stop early or miss some. Attempts are told by their
 * cluster; those with none are taken in turn, and are the same if they start within `toleranceSeconds` of each other.
 */
export function mergeAttempts(first: readonly Events[], second: readonly Events[], toleranceSeconds: number): Events[] {
  const [firstClusters, secondClusters] = [first.map(clusterIn), second.map(clusterIn)];
  const places = (clusters: (string | null)[]) => new Map(clusters.map((cluster, index) => [cluster, index]));
  const [inFirst, inSecond] = [places(firstClusters), places(secondClusters)];
  const merged: Events[] = [];
  let [i, j] = [0, 0];
  for (let [a, b] = [first[0], second[0]]; a && b; [a, b] = [first[i], second[j]]) {
    const [clusterA = null, clusterB = null] = [firstClusters[i], secondClusters[j]];
    const close = Math.abs(startOf(a) - startOf(b)) <= toleranceSeconds;
    const alike = clusterA === clusterB && hasState(a, "SUBMIT_FAILED") === hasState(b, "SUBMIT_FAILED");
    const same =
      clusterA !== null && clusterB !== null
        ? clusterA === clusterB
        : close && (alike || endsInPre(first, i) || endsInPre(second, j));
    if (same) {
      merged.push(combine(a, b));
      [i, j] = [i + 1, j + 1];
      continue;
    }
    const aComesLater = clusterA !== null && (inSecond.get(clusterA) ?? -1) > j;
    const bComesLater = clusterB !== null && (inFirst.get(clusterB) ?? -1) > i;
    if (aComesLater || (!bComesLater && startOf(b) < startOf(a))) {
      merged.push(b);
      j++;
    } else {
      merged.push(a);
      i++;
    }
  }
  return [...merged, ...first.slice(i), ...second.slice(j)];
}

/** The versions of one log, oldest first: a rewritten file takes no attempt away. */
export function mergeVersions(versions: readonly (readonly Events[])[]): Events[] {
  return versions.reduce<Events[]>((merged, version) => mergeAttempts(version, merged, 0), []);
}
