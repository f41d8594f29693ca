import type { Dataset } from "../../core/dataset.ts";
import type { Reading } from "../../core/format.ts";
import { MAX_LIMIT } from "../../core/paging.ts";
import { entryOf } from "../../core/rows.ts";
import type { RouteRequest } from "../../service/api/route.ts";
import { ROUTES } from "../../service/api/routes/index.ts";
import { answerKey, type Parameters } from "./snapshot-format.ts";

const MAX_LIST_ENTRIES = 10_000;

interface Question {
  params?: Record<string, string>;
  query?: Parameters;
  /** The field that holds the answer's list, whose pages are joined. */
  list?: string;
}

type Answer = Record<string, unknown>;

/** The pages of a hundred sites and machines read the same few sheets, and each sheet costs a pass over all jobs. */
function summedOnce(dataset: Dataset): Dataset {
  const sums = new Map<string, Promise<unknown>>();
  const once = <T>(question: unknown[], sum: () => Promise<T>) =>
    entryOf(sums, JSON.stringify(question), sum) as Promise<T>;
  return {
    hosts: () => dataset.hosts(),
    items: (...asked) => dataset.items(...asked),
    rows: (...asked) => dataset.rows(...asked),
    files: (...asked) => dataset.files(...asked),
    sheet: (aggregate, hosts, window = {}) =>
      once([aggregate.name, hosts, window], () => dataset.sheet(aggregate, hosts, window)),
    series: (aggregate, ...rest) => once([aggregate.name, ...rest], () => dataset.series(aggregate, ...rest)),
  };
}

/** Asks the API's own routes of files that were just read, and keeps the answers. */
export class Recorder {
  readonly answers = new Map<string, unknown>();
  readonly omissions = new Set<string>();

  private readonly dataset: Dataset;

  constructor(
    private readonly reading: Reading,
    readonly now: number,
  ) {
    this.dataset = summedOnce(reading.dataset);
  }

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
    const route = ROUTES.find((candidate) => candidate.path === path);
    if (!route) throw new Error(`There is no route ${path}`);
    const [{ dataset }, { host }] = [this, this.reading];
    // The routes asked here take nothing from the services but the time.
    const services = { now: () => this.now } as RouteRequest<unknown, unknown>["services"];
    const request = { query, params, dataset, services, options: {}, covers: () => true, hosts: async () => [host] };
    return (await route.handle(request)) as Answer;
  }
}
