import { allEntries, type Dataset } from "../../../core/dataset.ts";
import type { EntityType, Source } from "../../../core/entity.ts";
import { groupBy } from "../../../core/rows.ts";

/** The header of one file of a global event log. Part of the stored format. */
export type LogHeader = {
  /** Rises by one at each rotation. */
  sequence: number;
  created: number;
  /** The machine of the file's first submit event. The header is stated again with it. */
  schedd?: string;
};

/** Files of one log whose numbers follow each other. */
interface Stretch {
  first: LogHeader;
  last: LogHeader;
}

interface Rotations {
  log: string;
  schedd?: string;
  stretches: Stretch[];
}

/** A busy log rotates every few seconds, so its headers are spread over entities of a bounded size. */
const HEADERS_PER_ENTITY = 1000;
const ROTATION_SUFFIX = /(?:\.old|[._-]\d[\dT]*)+$/;

export function rotationsId(path: string, { sequence }: LogHeader): string {
  return `${path.replace(ROTATION_SUFFIX, "")}#${Math.floor(sequence / HEADERS_PER_ENTITY)}`;
}

const isWithin = ({ sequence, created }: LogHeader, { first, last }: Stretch) =>
  sequence >= first.sequence && sequence <= last.sequence && created <= last.created;

/** By time first, since the numbers start again when a log is deleted. */
function joined(stretches: readonly Stretch[]): Stretch[] {
  const whole: Stretch[] = [];
  const sorted = stretches.toSorted((a, b) => a.first.created - b.first.created || a.first.sequence - b.first.sequence);
  for (const { first, last } of sorted) {
    const before = whole.at(-1);
    // Two folders may hold some of the same files.
    const follows = before && ([0, 1].includes(first.sequence - before.last.sequence) || isWithin(first, before));
    if (!follows) whole.push({ first, last });
    else if (last.sequence >= before.last.sequence) before.last = last;
  }
  return whole;
}

/** A file is seen again under each name that it rotates to. */
function withoutRepeats(sources: readonly Source<LogHeader>[]): Source<LogHeader>[] {
  const seen = new Set<string>();
  const isNew = ({ sequence, created, schedd }: LogHeader) =>
    seen.size < seen.add(`${sequence} ${created} ${schedd}`).size;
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
    const headers = sources
      .flatMap(({ facts }) => facts)
      .sort((a, b) => a.created - b.created || a.sequence - b.sequence);
    const schedd = headers.findLast((header) => header.schedd)?.schedd;
    const stretches = joined(headers.map(({ schedd: _schedd, ...header }) => ({ first: header, last: header })));
    return [{ log: id.slice(0, id.lastIndexOf("#")), ...(schedd && { schedd }), stretches }];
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
  const rows: Rotations[] = [];
  for await (const { row } of allEntries((after) => dataset.rows(CONDOR_ROTATIONS, host, { after, limit: 1000 })))
    rows.push(row);
  // One schedd's files are one log, in whatever folders they are kept.
  const schedds = new Map(rows.flatMap(({ log, schedd }) => (schedd ? [[log, schedd]] : [])));
  const logs = groupBy(rows, ({ log }) => schedds.get(log) ?? log).map((own) => ({
    log: own[0].log,
    stretches: joined(own.flatMap(({ stretches }) => stretches)),
  }));
  const gaps = logs.flatMap(({ log, stretches }) =>
    stretches.flatMap(({ first: before }, index) => {
      const after = stretches[index - 1]?.last;
      return after && before.sequence > after.sequence ? [{ log, after, before }] : [];
    }),
  );
  // Files that name no schedd may have been read under another name, or from another folder.
  const all = logs.flatMap(({ stretches }) => stretches);
  return gaps.filter((gap) => !all.some((stretch) => fills(stretch, gap)));
}
