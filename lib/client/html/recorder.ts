import { MAX_LIMIT } from "../../core/paging.ts";
import type { Reading } from "../../core/system.ts";
import { QUESTIONS } from "../../questions/index.ts";
import { answerKey, type Parameters } from "./snapshot-format.ts";

const MAX_LIST_ENTRIES = 10_000;

interface Question {
  params?: Record<string, string>;
  query?: Parameters;
  /** The field that holds the answer's list, whose pages are joined. */
  list?: string;
}

type Answer = Record<string, unknown>;

/** Asks the API's own routes of files that were just read, and keeps the answers. */
export class Recorder {
  readonly answers = new Map<string, unknown>();
  readonly omissions = new Set<string>();

  constructor(
    private readonly reading: Reading,
    readonly now: number,
  ) {}

  async ask<T>(path: string, { params = {}, query = {}, list }: Question = {}): Promise<T> {
    const answer = await this.page(path, params, list ? { ...query, limit: MAX_LIMIT } : query);
    const entries = (list ? answer[list] : []) as unknown[];
    while (list && typeof answer.next === "string" && entries.length < MAX_LIST_ENTRIES) {
      const page = await this.page(path, params, { ...query, limit: MAX_LIMIT, cursor: answer.next });
      entries.push(...(page[list] as unknown[]));
      answer.next = page.next;
    }
    if (list && answer.next) this.omissions.add(`A list of ${list} holds its first ${entries.length}.`);
    const route = path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ""));
    this.answers.set(answerKey(route, query), list ? { ...answer, next: null } : answer);
    return answer as T;
  }

  private async page(path: string, params: Record<string, string>, query: Parameters): Promise<Answer> {
    const route = Object.values(QUESTIONS).find((candidate) => candidate.path === path);
    if (!route) throw new Error(`There is no route ${path}`);
    const { dataset, host } = this.reading;
    return (await route.run(
      { dataset, hosts: [host], now: this.now } as never,
      { ...query, ...params } as never,
    )) as Answer;
  }
}
