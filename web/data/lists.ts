import { useEffect } from "preact/hooks";
import { type Asked, useAnswers } from "./answers.ts";
import type { AnswerAt, ParamsAt, Path } from "./source.ts";

/** What a tab can hold, sort and export. */
export const MOST_ROWS = 50_000;
const MOST_PAGE_ROWS = 1000;
/** A filter that matches little gives empty pages. After this many the user decides whether to search on. */
const EMPTY_PAGES = { large: 3, small: 10 };
/** Reading more than this again each minute would cost too much. */
const MOST_REFRESHED = { rows: 5000, pages: 10 };

/** The rest of a list whose start is on show. */
export interface Rest extends Pick<Asked<unknown>, "loading" | "error"> {
  isWhole: boolean;
  /** Loads at least this many rows. Null once the list is whole, or as long as it may be. */
  load: ((rows: number) => void) | null;
}

let longLists = 0;

export const isLongListOnShow = () => longLists > 0;

type Paged = { next: string | null };

/** As `useAnswer`, with the pages of the list `name` joined. */
export function useList<P extends Path, T = AnswerAt<P>>(
  route: P,
  name: NoInfer<keyof T & string>,
  parameters: ParamsAt<P>,
  {
    firstRows = MOST_PAGE_ROWS,
    rowsOf = (page) => page[name] as unknown[],
  }: { firstRows?: number; rowsOf?(page: NoInfer<T>): unknown[] } = {},
): Asked<NoInfer<T>> & Rest {
  const { rows, want, ...asked } = useAnswers([route, parameters, firstRows], async (get, more) => {
    const wanted = Math.max(firstRows, more);
    const pagesAStep = firstRows < MOST_PAGE_ROWS ? EMPTY_PAGES.small : EMPTY_PAGES.large;
    const mostPages = wanted >= MOST_ROWS ? Infinity : pagesAStep * Math.ceil(wanted / firstRows);
    const found: unknown[] = [];
    let page: Paged | null = null;
    let pages = 0;
    for (; pages < mostPages && found.length < wanted && page?.next !== null; pages++) {
      const paging: object = { limit: Math.min(MOST_PAGE_ROWS, wanted), cursor: page?.next ?? undefined };
      page = (await get(route, { ...parameters, ...paging })) as Paged;
      found.push(...rowsOf(page as T));
    }
    return { ...page, [name]: found, pages } as T & Paged & { pages: number };
  });
  const loaded = (asked.answer?.[name] as unknown[] | undefined)?.length ?? 0;
  // A refresh would also start a list that is still loading all over again.
  const isLong = asked.loading || loaded > MOST_REFRESHED.rows || (asked.answer?.pages ?? 0) > MOST_REFRESHED.pages;
  useEffect(() => {
    longLists += Number(isLong);
    return () => {
      longLists -= Number(isLong);
    };
  }, [isLong]);
  const isWhole = !asked.answer?.next;
  const load = (more: number) => want(Math.min(MOST_ROWS, Math.max(more, 2 * Math.max(rows, firstRows))));
  return { ...asked, isWhole, load: isWhole || loaded >= MOST_ROWS ? null : load };
}

/** For a list that the page itself filters or counts. */
export const WHOLE = { firstRows: MOST_ROWS };
