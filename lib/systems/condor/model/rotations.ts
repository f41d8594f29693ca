import { allEntries, type Dataset } from "../../../core/dataset.ts";
import type { EntityType, Source } from "../../../core/entity.ts";

/** The header of one file of a global event log. Part of the stored format. */
interface LogHeader {
  /** Rises by one at each rotation. */
  sequence: number;
  created: number;
}

/** Files of one log whose numbers follow each other. */
interface Stretch {
  first: LogHeader;
  last: LogHeader;
}

interface Rotations {
  log: string;
  stretches: Stretch[];
}

/** A busy log rotates every few seconds, so its headers are spread over entities of a bounded size. */
const HEADERS_PER_ENTITY = 1000;
const ROTATION_SUFFIX = /(?:\.old|[._-]\d[\dT]*)+$/;

export function rotationsId(path: string, { sequence }: LogHeader): string {
  return `${path.replace(ROTATION_SUFFIX, "")}#${Math.floor(sequence / HEADERS_PER_ENTITY)}`;
}

/** By time first, since the numbers start again when a log is deleted. */
function joined(stretches: readonly Stretch[]): Stretch[] {
  const whole: Stretch[] = [];
  const sorted = stretches.toSorted((a, b) => a.first.created - b.first.created || a.first.sequence - b.first.sequence);
  for (const { first, last } of sorted) {
    const before = whole.at(-1);
    if (before && [0, 1].includes(first.sequence - before.last.sequence)) before.last = last;
    else whole.push({ first, last });
  }
  return whole;
}

/** A file is seen again under each name that it rotates to. */
function withoutRepeats(sources: readonly Source<LogHeader>[]): Source<LogHeader>[] {
  const seen = new Set<string>();
  const isNew = ({ sequence, created }: LogHeader) => seen.size < seen.add(`${sequence} ${created}`).size;
  return sources.map((source) => ({ ...source, facts: source.facts.filter(isNew) }));
}

export const CONDOR_ROTATIONS: EntityType<LogHeader, Rotations, Rotations> = {
  name: "condor-rotations",
  system: "condor",
  states: [],
  changeFeed: null,
  listing: "by-id",
  aggregates: [],
  compact: withoutRepeats,
  resolve(id, sources) {
    const headers = sources.flatMap(({ facts }) => facts.map((header) => ({ first: header, last: header })));
    return [{ log: id.slice(0, id.lastIndexOf("#")), stretches: joined(headers) }];
  },
  status: () => ({ state: null, since: null, activeFiles: [] }),
  row: (rotations) => rotations,
};

/** The files of `log` between these two were never read. */
export interface Gap {
  log: string;
  after: LogHeader;
  before: LogHeader;
}

function fills({ first, last }: Stretch, { after, before }: Gap): boolean {
  const fits = first.sequence === after.sequence + 1 && last.sequence === before.sequence - 1;
  return fits && first.created >= after.created && last.created <= before.created;
}

export async function missingRotations(dataset: Dataset, host: string): Promise<Gap[]> {
  const logs = new Map<string, Stretch[]>();
  for await (const { row } of allEntries((after) => dataset.rows(CONDOR_ROTATIONS, host, { after, limit: 1000 }))) {
    logs.set(row.log, joined([...(logs.get(row.log) ?? []), ...row.stretches]));
  }
  const gaps = [...logs].flatMap(([log, stretches]) =>
    stretches.flatMap(({ first: before }, index) => {
      const after = stretches[index - 1]?.last;
      return after && before.sequence > after.sequence ? [{ log, after, before }] : [];
    }),
  );
  // The files may have been read under another name, or from another folder.
  const all = [...logs.values()].flat();
  return gaps.filter((gap) => !all.some((stretch) => fills(stretch, gap)));
}
