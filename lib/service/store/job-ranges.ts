import type { RowRange } from "../../core/dataset.ts";
import { compareText, type EntityType } from "../../core/entity.ts";
import { type Job, UNNAMED_SITE } from "../../core/job.ts";
import { JOBS_FEED } from "../../core/job-type.ts";
import { entryOf } from "../../core/rows.ts";
import { inParallel } from "../../util/concurrency.ts";
import { type Document, Documents } from "./documents.ts";
import { fitKey } from "./key-parts.ts";
import { type Database, type Key, tableOf } from "./table.ts";

/**
 * Sort keys from one to another, both included. For each user, each site and the state Completed, the table holds
 * ranges that cover all such jobs, and perhaps others. That costs a few writes a batch; an index would cost one a job.
 */
export type KeyRange = [from: string, to: string];

/** Few enough for one write unit. */
const RANGES_A_BLOCK = 24;
const BLOCKS_A_READ = 10;

/** A job's key begins with a letter for the length of its number. A block has the keys of a thousand numbers. */
function blockOf(sk: string): string {
  return sk.slice(0, Math.max(1, sk.charCodeAt(0) - "a".charCodeAt(0) - 1));
}

function partitionOf(type: EntityType, host: string, label: string): string {
  return fitKey(`job-ranges/${type.name}/${host}/${label}`);
}

/** What a job is found under, the most selective first. Every job has had no site, so that finds nothing out. */
export function labelsOf({ user, site, state }: { user?: string | null; site?: string | null; state?: string }) {
  return [
    ...(user ? [`user/${user}`] : []),
    ...(site && site !== UNNAMED_SITE ? [`site/${site}`] : []),
    ...(state === "Completed" ? [`state/${state}`] : []),
  ];
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The same array if it covers the keys already. Where there are too many ranges, the nearest neighbours are joined. */
function covering(ranges: KeyRange[], keys: ReadonlySet<string>): KeyRange[] {
  const added = [...keys].filter((key) => !ranges.some(([from, to]) => from <= key && key <= to));
  if (added.length === 0) return ranges;
  const all = [...ranges, ...added.map((key): KeyRange => [key, key])].sort(([a], [b]) => compareText(a, b));
  const nearness = all.map(([from], at) => commonLength(all[at - 1]?.[1] ?? "", from));
  const joinedFrom = nearness.toSorted((a, b) => a - b)[RANGES_A_BLOCK] ?? Number.POSITIVE_INFINITY;
  const joined: KeyRange[] = [];
  for (const [at, [from, to]] of all.entries()) {
    const last = joined.at(-1);
    if (last && (nearness[at] ?? 0) >= joinedFrom) last[1] = to;
    else joined.push([from, to]);
  }
  return joined;
}

function documentsOf(database: Database): Documents<KeyRange[]> {
  return new Documents(tableOf(database, "jobs"));
}

/** Gathers the jobs of one batch. Ranges only ever grow, so storing them is safe to repeat. */
export class JobRanges {
  private readonly blocks = new Map<string, { key: Key; jobs: Set<string> }>();

  constructor(private readonly host: string) {}

  add(type: EntityType, { sk }: Key, items: readonly unknown[]): void {
    if (type.changeFeed !== JOBS_FEED) return;
    for (const label of (items as Job[]).flatMap(labelsOf)) {
      const key = { pk: partitionOf(type, this.host, label), sk: blockOf(sk) };
      entryOf(this.blocks, `${key.pk}\0${key.sk}`, () => ({ key, jobs: new Set<string>() })).jobs.add(sk);
    }
  }

  async store(database: Database): Promise<void> {
    const [documents, blocks] = [documentsOf(database), [...this.blocks.values()]];
    const found = await documents.getMany(blocks.map(({ key }) => key));
    await inParallel([...blocks.entries()], async ([at, { key, jobs }]) => {
      for (let stored: Document<KeyRange[]> | null = found[at] ?? null; ; stored = await documents.get(key)) {
        const ranges = covering(stored?.body ?? [], jobs);
        if (ranges === stored?.body || (await documents.write(key, stored, ranges))) return;
      }
    });
  }
}

/** A label's ranges that reach past `after`, in the order asked for, some at a time. */
export async function* rangesOf(
  database: Database,
  type: EntityType,
  host: string,
  label: string,
  { after, descending }: RowRange,
): AsyncGenerator<KeyRange[]> {
  const documents = documentsOf(database);
  const between: KeyRange | undefined = after
    ? descending
      ? ["\0", blockOf(after)]
      : [blockOf(after), "\u{10ffff}"]
    : undefined;
  const partition = partitionOf(type, host, label);
  for await (const items of documents.table.pages({ partition, between, descending, limit: BLOCKS_A_READ })) {
    yield (await documents.openAll(items))
      .flatMap((block) => (descending ? block?.body.toReversed() : block?.body) ?? [])
      .filter(([from, to]) => !after || (descending ? from < after : to > after));
  }
}
