import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Parameters } from "../../lib/client/address.ts";
import type { Place } from "./place.ts";
import type { AnswerAt, ParamsAt, Path, Source } from "./source.ts";

export interface Session {
  source: Source;
  place: Place;
  /** When the answers were last asked for, in epoch seconds. */
  now: number;
  /** Counts the refreshes. Changing it asks again. */
  round: number;
  refresh(): void;
  /** An older answer stays on show, since asking again failed so. */
  onStale(error: Error): void;
  /** Answers and rows on show, so that Back finds a view as it was left. */
  memory: Map<string, unknown>;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("A view is shown outside the app");
  return session;
}

const MOST_REMEMBERED = 100;

/** State that outlives its view. */
export function useRemembered<T>(key: string): [T | undefined, (value: T) => void] {
  const { memory } = useSession();
  const [own, setOwn] = useState<{ key: string; value: T }>();
  const remember = (value: T) => {
    memory.delete(key);
    memory.set(key, value);
    for (const old of [...memory.keys()].slice(0, -MOST_REMEMBERED)) memory.delete(old);
    setOwn({ key, value });
  };
  return [own?.key === key ? own.value : (memory.get(key) as T | undefined), remember];
}

export interface Asked<T> {
  /** It stays on show while it is refreshed, and if that fails, but never under another question. */
  answer: T | null;
  error: Error | null;
  loading: boolean;
}

type Get = <P extends Path>(path: P, parameters: ParamsAt<P>) => Promise<AnswerAt<P>>;

/**
 * An answer that takes several requests, for the host that the address names. `question` is all that they depend on,
 * but for `rows`, which is 0 until `want` asks for more of a list.
 */
export function useAnswers<T>(
  question: unknown,
  ask: (get: Get, rows: number) => Promise<T>,
): Asked<T> & { rows: number; want(rows: number): void } {
  const { source, place, round, onStale } = useSession();
  const { host } = place.filters;
  const key = JSON.stringify([host, question]);
  const [last, setLast] = useRemembered<{ answer: T; rows: number; round: number }>(key);
  const [wanted, setWanted] = useState({ key, rows: 0 });
  const [failed, setFailed] = useState<{ request: string; error: Error }>();
  const rows = Math.max(last?.rows ?? 0, wanted.key === key ? wanted.rows : 0);
  const request = `${round} ${rows} ${key}`;
  useEffect(() => {
    if (last?.round === round && last.rows === rows) return;
    const stop = new AbortController();
    const get: Get = (path, parameters) =>
      source.get(path, { host, ...(parameters as Parameters) }, stop.signal) as Promise<never>;
    ask(get, rows).then(
      (answer) => {
        if (stop.signal.aborted) return;
        setFailed(undefined);
        setLast({ answer, rows, round });
      },
      (error) => {
        if (stop.signal.aborted) return;
        setFailed({ request, error });
        if (last) onStale(error);
      },
    );
    return () => stop.abort();
  }, [request]);
  const error = failed?.request === request ? failed.error : null;
  return {
    answer: last?.answer ?? null,
    error,
    loading: !error && last?.rows !== rows,
    rows,
    want: (more) => setWanted({ key, rows: more }),
  };
}

/** Asks one route, for the host that the address names. */
export function useAnswer<P extends Path>(path: P, parameters: ParamsAt<P>): Asked<AnswerAt<P>> {
  return useAnswers([path, parameters], (get) => get(path, parameters));
}

/** The host of the one thing on show, as a parameter. */
export function useOwnHost(): { host: string | undefined } {
  const { on, host } = useSession().place.filters;
  return { host: on ?? host };
}
