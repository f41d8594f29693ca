/** A job of `qstat` or a node of `pbsnodes`. Nested attributes are flattened to `Resource_List.ncpus`. */
export interface Entry {
  name: string;
  attributes: Map<string, string>;
  offset: number;
}

/** What one run of the command printed, apart from its entries. */
export interface Listing {
  /** Only JSON has these two. */
  timestamp?: number;
  server?: string;
  /** False if it stops before its end, as when it is copied while the command still writes. */
  complete: boolean;
  /** A table, which cuts long names. */
  abridged?: true;
  /** It may be of this user's jobs alone. */
  onlyUser?: string;
  /** What this form of output leaves in doubt, and the cure. */
  lacks?: string;
}

/** Entries are handed over one by one, as a large queue would not fit in memory with all its attributes. */
export type OnEntry = (entry: Entry) => void;

export interface Span {
  bytes: Buffer;
  /** Where the listing starts, below any prompt or title. */
  from: number;
}

/** Environments hold secrets and are most of a listing's bytes. */
export const UNREAD_ATTRIBUTE = "Variable_List";

/** A real job or node has about a hundred. */
const MAX_ATTRIBUTES = 5000;

export function endsLine(bytes: Buffer): boolean {
  return bytes.at(-1) === 10;
}

export function newEntry(name: string, offset: number): Entry {
  return { name, attributes: new Map(), offset };
}

/** Text inside a value can look like an attribute, so the first of a repeated key wins. */
export function setAttribute(entry: Entry, key: string, value: string): void {
  const { attributes } = entry;
  if (!attributes.has(key) && attributes.size < MAX_ATTRIBUTES) attributes.set(key, value.trim());
}
