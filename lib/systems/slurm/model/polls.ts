import type { Caveat } from "../../../core/caveat.ts";
import { allEntries, type Dataset, type Scope } from "../../../core/dataset.ts";
import type { EntityType } from "../../../core/entity.ts";

/** The time that one poll asked `sacct` about. */
export type Span = [from: number, to: number];

/** Enough for the whole of last month. */
export const FIRST_POLL_DAYS = 62;

/** The last line of each poll. */
export const pollNote = ([from, to]: Span) => `sacct: polled from ${from} to ${to}\n`;

export function spanIn(line: string): Span | undefined {
  return /^sacct: polled from (\d{10}) to (\d{10})$/.exec(line)?.slice(1).map(Number) as Span | undefined;
}

export const isoTime = (time: number) => `${new Date(time * 1000).toISOString().slice(0, 19)}Z`;

export const dayOf = (time: number) => isoTime(time).slice(0, 10);

function joined(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

/** What the polls that ended on one UTC day cover. The id is that day. */
export const polledDays: EntityType<Span, Span[], Span[]> = {
  name: "slurm-polls",
  system: "slurm",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  resolve: (_id, sources) => [joined(sources.flatMap(({ facts }) => facts))],
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (spans) => spans,
};

const DAYS_A_PAGE = 1000;
const GAPS_NAMED = 5;

async function polledSpans(dataset: Dataset, host: string): Promise<Span[]> {
  const spans: Span[] = [];
  for await (const { row } of allEntries((after) => dataset.rows(polledDays, host, { after, limit: DAYS_A_PAGE })))
    spans.push(...row);
  return joined(spans);
}

export async function polledSpan(dataset: Dataset, host: string) {
  const spans = await polledSpans(dataset, host);
  const [first, last] = [spans[0], spans.at(-1)];
  return first && last ? { from: first[0], to: last[1] } : null;
}

export async function gapCaveats({ dataset, hosts, from = 0, to = Infinity }: Scope): Promise<Caveat[]> {
  const ofHost = async (host: string): Promise<Caveat[]> => {
    const covered = await polledSpans(dataset, host);
    const gaps = covered.slice(1).map(([end], place): Span => [covered[place]?.[1] ?? end, end]);
    const named = gaps.filter(([start, end]) => end > from && start < to).map((gap) => gap.map(isoTime).join(" to "));
    if (named.length === 0) return [];
    const more = named.length > GAPS_NAMED ? ` and ${named.length - GAPS_NAMED} more` : "";
    const message =
      `No poll of sacct covers ${named.slice(0, GAPS_NAMED).join(", ")}${more}, so Slurm jobs may be missing. ` +
      `Put back the files of those days in sacct/, or move that folder away: sync --sacct then fetches the last ${FIRST_POLL_DAYS} days again.`;
    return [{ kind: "missing-polls", host, message }];
  };
  return (await Promise.all(hosts.map(ofHost))).flat();
}
