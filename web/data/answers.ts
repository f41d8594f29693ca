import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Parameters } from "../../lib/client/address.ts";
import type { Place } from "./place.ts";
import type { AnswerAt, ParamsAt, Path, Source } from "./source.ts";

export interface Session {
  source: Source;
  place: Place;
  /** When the answers were last asked for, in epoch seconds. Changing it asks again. */
  now: number;
  refresh(): void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("A view is shown outside the app");
  return session;
}

export interface Asked<T> {
  answer: T | null;
  error: Error | null;
  loading: boolean;
}

/** An answer stays on show while it is refreshed, but never under another question. */
function useAsked<T>(question: string, depth: number, ask: (signal: AbortSignal) => Promise<T>): Asked<T> {
  const { now } = useSession();
  const [last, setLast] = useState<{ question: string; depth: number; answer: T | null; error: Error | null }>();
  useEffect(() => {
    const stop = new AbortController();
    const settle = (answer: T | null, error: Error | null) =>
      stop.signal.aborted || setLast({ question, depth, answer, error });
    ask(stop.signal).then(
      (answer) => settle(answer, null),
      (error) => settle(null, error),
    );
    return () => stop.abort();
  }, [question, depth, now]);
  if (last?.question !== question) return { answer: null, error: null, loading: true };
  return { answer: last.answer, error: last.error, loading: last.depth !== depth };
}

type Get = <P extends Path>(path: P, parameters: ParamsAt<P>) => Promise<AnswerAt<P>>;

/** An answer that takes several requests, for the host that the address names. `question` is all that they depend on. */
export function useAnswers<T>(question: unknown, ask: (get: Get) => Promise<T>): Asked<T> {
  const { source, place } = useSession();
  const { host } = place.filters;
  return useAsked(JSON.stringify([host, question]), 0, (signal) =>
    ask((path, parameters) => source.get(path, { host, ...(parameters as Parameters) }, signal) as Promise<never>),
  );
}

/** Asks one route, for the host that the address names. */
export function useAnswer<P extends Path>(path: P, parameters: ParamsAt<P>): Asked<AnswerAt<P>> {
  return useAnswers([path, parameters], (get) => get(path, parameters));
}

export interface AskedList<T> extends Asked<T> {
  /** Null once the list is whole. */
  more: (() => void) | null;
}

type Paged = { next: string | null };

const PAGE_ROWS = 100;
/** A filter that matches little gives empty pages. After this many the user decides whether to search on. */
const PAGES_A_STEP = 10;

/** As `useAnswer`, with the pages of the list `name` joined. */
export function useList<P extends Path, T = AnswerAt<P>>(
  route: P,
  name: NoInfer<keyof T & string>,
  parameters: ParamsAt<P>,
  {
    pageRows = PAGE_ROWS,
    rowsOf = (page) => page[name] as unknown[],
  }: { pageRows?: number; rowsOf?(page: NoInfer<T>): unknown[] } = {},
): AskedList<NoInfer<T>> {
  const { source, place } = useSession();
  const all = { host: place.filters.host, ...(parameters as Parameters) };
  const question = JSON.stringify([route, all]);
  const [wanted, setWanted] = useState({ question, steps: 1 });
  const steps = wanted.question === question ? wanted.steps : 1;

  const asked = useAsked(question, steps, async (signal) => {
    const rows: unknown[] = [];
    let page: Paged | null = null;
    for (let pages = 0; pages < steps * PAGES_A_STEP && rows.length < steps * pageRows; pages++) {
      const paging: Parameters = {
        limit: Math.min(1000, steps * pageRows - rows.length),
        cursor: page?.next ?? undefined,
      };
      page = (await source.get(route, { ...all, ...paging }, signal)) as Paged;
      rows.push(...rowsOf(page as T));
      if (page.next === null) break;
    }
    return { ...page, [name]: rows } as T & Paged;
  });
  return { ...asked, more: asked.answer?.next ? () => setWanted({ question, steps: steps * 2 }) : null };
}

/** The host of the one task or workflow on show, as a parameter. */
export function useOwnHost(): { host: string | undefined } {
  const { on, host } = useSession().place.filters;
  return { host: on ?? host };
}
