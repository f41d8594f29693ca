import type { Kind } from "../core/entity.ts";
import type { Format, System } from "../core/format.ts";
import { ACTIVE_FILES_BOOK, COUNTS_BOOK } from "../core/item-aggregates.ts";
import { JOBS_FAMILY, type JobKind } from "../core/job-type.ts";
import type { Book } from "../core/totals.ts";
import { condor } from "./condor/index.ts";
import { crab } from "./crab/index.ts";
import { pbs } from "./pbs/index.ts";
import { pegasus } from "./pegasus/index.ts";

export const SYSTEMS: readonly System[] = [condor, pbs, pegasus, crab];

export const KINDS: readonly Kind[] = SYSTEMS.flatMap((system) => system.kinds);

export const JOB_KINDS = KINDS.filter((kind): kind is JobKind => kind.family === JOBS_FAMILY);

const BOOKS = [COUNTS_BOOK, ACTIVE_FILES_BOOK, ...KINDS.flatMap((kind) => kind.books)];

export interface KnownFormat {
  system: System;
  format: Format;
}

const FORMATS: readonly KnownFormat[] = SYSTEMS.flatMap((system) =>
  system.formats.map((format) => ({ system, format })),
);

export function kindNamed(name: string): Kind {
  const kind = KINDS.find((candidate) => candidate.name === name);
  if (!kind) throw new Error(`Stored data holds a kind "${name}" that this version of jobtrail does not know`);
  return kind;
}

export function bookNamed(name: string): Book | undefined {
  return BOOKS.find((book) => book.name === name);
}

export function formatNamed(name: string): KnownFormat | undefined {
  return FORMATS.find(({ format }) => format.name === name);
}

/** The format with the lowest claim on a file's head; of equal claims, the first listed. */
export function detectFormat(head: Buffer, path: string): KnownFormat | null {
  let best: KnownFormat | null = null;
  let lowest = Number.POSITIVE_INFINITY;
  for (const known of FORMATS) {
    const claim = known.format.claim(head, path);
    if (claim === 0) return known;
    if (claim !== null && claim < lowest) [best, lowest] = [known, claim];
  }
  return best;
}
