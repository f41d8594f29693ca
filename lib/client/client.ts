import { QueryError } from "../core/dataset.ts";
import { MAX_LIMIT } from "../core/paging.ts";
import { checked, count } from "../core/params.ts";
import { type AnswerOf, type ParamsOf, pathNames, type Question } from "../core/question.ts";
import { ServiceError } from "./service-error.ts";

/** An answer with the lists of all its pages joined. */
export type Whole<Q extends Question> = AnswerOf<Q> extends string ? string : Omit<AnswerOf<Q>, "next">;

type Page = Record<string, unknown> & { next?: string | null };

const LIMIT = { limit: count(1, Number.MAX_SAFE_INTEGER, "the most entries in all") };

/** Adds to a list, or to each of the lists within an object. */
function append(list: unknown, more: unknown): void {
  if (Array.isArray(list)) for (const entry of more as unknown[]) list.push(entry);
  else for (const [name, part] of Object.entries(more as object)) append((list as Page)[name], part);
}

/** Asks questions of files or of a service alike. `limit` counts the entries of all pages together. */
export class Client {
  constructor(
    private readonly get: (question: Question, params: object) => Promise<unknown>,
    /** Files have no bound on an answer's size, so a list that is computed whole need not be computed again. */
    private readonly largestPage = MAX_LIMIT,
  ) {}

  async *pages<Q extends Question>(question: Q, params: ParamsOf<Q>, size = MAX_LIMIT): AsyncGenerator<AnswerOf<Q>> {
    const { list } = question;
    const { limit, ...filters } = params as Page;
    const values = checked(question.params, list ? filters : params);
    const missing = pathNames(question.path).filter((name) => values[name] === undefined);
    if (missing.length > 0) throw new QueryError(`${question.path} needs ${missing.join(" and ")}`);
    if (!list) return yield (await this.get(question, values)) as AnswerOf<Q>;

    let left = checked(LIMIT, { limit }).limit ?? Number.POSITIVE_INFINITY;
    for (let asked: Question = question; ; asked = question.laterPages ?? question) {
      const page = (await this.get(asked, { ...values, limit: Math.min(size, left) })) as Page;
      const entries = page[list];
      if (typeof entries !== "object")
        throw new ServiceError(`the answer has no list of ${list}: is JOBTRAIL_URL right?`);
      if (Array.isArray(entries)) left -= entries.length;
      values.cursor = page.next;
      yield page as AnswerOf<Q>;
      if (!page.next || left <= 0) return;
    }
  }

  async whole<Q extends Question>(question: Q, params: ParamsOf<Q>): Promise<Whole<Q>> {
    const { list } = question;
    let first: Page | undefined;
    for await (const page of this.pages(question, params, this.largestPage) as AsyncIterable<Page>) {
      if (!list) return page as Whole<Q>;
      if (first) append(first[list], page[list]);
      first ??= page;
    }
    const { next: _next, ...answer } = first as Page;
    return answer as Whole<Q>;
  }
}
