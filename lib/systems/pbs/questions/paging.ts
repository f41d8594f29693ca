import type { Page } from "../../../core/dataset.ts";
import { DEFAULT_LIMIT, decodeCursor, encodeCursor, type Paging } from "../../../core/paging.ts";

export type { Paging };

/** One page of a list that is computed whole. */
export function pageOfList<T>(list: readonly T[], { limit = DEFAULT_LIMIT, cursor }: Paging): Page<T> {
  const isPlace = (parts: unknown[]) => parts.length === 1 && Number.isSafeInteger(parts[0]) && Number(parts[0]) > 0;
  const [from] = cursor ? decodeCursor<[number]>(cursor, isPlace) : [0];
  const to = from + limit;
  return { entries: list.slice(from, to), next: to < list.length ? encodeCursor([to]) : null };
}
