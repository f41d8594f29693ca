import type { Activity } from "./activity.ts";
import { type Basis, type Caveat, FIRST_PAGE_CAVEATS } from "./caveat.ts";
import { type Dataset, QueryError } from "./dataset.ts";
import { host, type Params, paging, type ValuesOf } from "./params.ts";
import type { Schema } from "./schema.ts";

/** What a question is asked of: files that were just read, or the service's tables. */
export interface Asked {
  dataset: Dataset;
  /** Sorted. Those that both the `host` parameter and the token allow. */
  hosts: readonly string[];
  now: number;
  activity: Activity;
  /** All that this part of the hosts' logs lacks. */
  caveats(basis: Basis): Promise<Caveat[]>;
}

/** Declared once, it gives a route, its OpenAPI entry, a command's flags, a library function and the dashboard's types. */
export interface Question<Path extends string = string, Values = never, Answer = unknown> {
  /** Each `{name}` in it is one of `params`, and is required. */
  path: Path;
  summary: string;
  params: Params;
  answer: Schema<Answer>;
  /** The field of the answer that comes in pages. It adds the parameters `limit` and `cursor`. */
  list?: string;
  /** Gives the pages after the first at less cost, for the same cursors. */
  laterPages?: Question;
  /** The answer rests on totals, so the service keeps it until its next tick, for ten minutes at most. */
  keptUntilTick?: true;
  /** For an answer that is text of this type, and not JSON. */
  contentType?: string;
  run(asked: Asked, params: Values): Promise<Answer>;
}

type PathNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | PathNames<Rest> : never;
type Given<Path, P extends Params> = ValuesOf<P> &
  Required<Pick<ValuesOf<P>, PathNames<Path> & keyof P>> & { host?: string; limit?: number; cursor?: string | null };

export type ParamsOf<Q extends Question> = Parameters<Q["run"]>[1];
export type AnswerOf<Q extends Question> = Awaited<ReturnType<Q["run"]>>;

/** Every question also takes `host`. */
export function question<const Path extends string, Answer, P extends Params = Record<never, never>>(
  parts: Omit<Question<Path, never, Answer>, "params" | "run"> & {
    params?: P;
    run(asked: Asked, params: Given<Path, P>): Promise<NoInfer<Answer>>;
  },
): Question<Path, Given<Path, P>, Answer> {
  return { ...parts, params: { host, ...parts.params, ...(parts.list && paging) } };
}

/** Adds what the logs lack to a question's answer, before any caveats of its own. */
export function withCaveats<Path extends string, Values extends { cursor?: string | null }, Answer extends object>(
  plain: Question<Path, Values, Answer>,
  basisOf: (params: Values, asked: Asked) => Basis,
): Question<Path, Values, Answer & { caveats: Caveat[] }> {
  const { json } = plain.answer;
  const properties = { ...(json.properties as object), caveats: FIRST_PAGE_CAVEATS.json };
  return {
    ...plain,
    answer: { json: { ...json, properties, required: [...new Set([...(json.required as string[]), "caveats"])] } },
    async run(asked, params) {
      const [answer, shared] = await Promise.all([
        plain.run(asked, params),
        params.cursor ? [] : asked.caveats(basisOf(params, asked)),
      ]);
      return { ...answer, caveats: [...shared, ...((answer as { caveats?: Caveat[] }).caveats ?? [])] };
    },
  };
}

export function pathNames(path: string): string[] {
  return Array.from(path.matchAll(/\{(\w+)\}/g), ([, name = ""]) => name);
}

/** What was asked for is not in the logs: a 404 from the API. */
export class NotFoundError extends QueryError {}

export function found<T>(value: T | null | undefined, otherwise: string): T {
  if (value === null || value === undefined) throw new NotFoundError(otherwise);
  return value;
}

/** Null in place of a NotFoundError. */
export function orNull<T>(answer: Promise<T>): Promise<T | null> {
  return answer.catch((error) => (error instanceof NotFoundError ? null : Promise.reject(error)));
}
