import pLimit from "p-limit";
import type { ParamsOf, Question } from "../../core/question.ts";
import type { Client, Whole } from "../client.ts";
import { narrowing, overlaps, type Selection } from "./selection.ts";
import { answerKey } from "./snapshot-format.ts";

const MAX_LIST_ENTRIES = 10_000;

/** Asks questions, and keeps the answers as the service would give them in one page. */
export class Recorder {
  readonly answers = new Map<string, unknown>();
  readonly omissions = new Set<string>();
  private readonly inTurn;

  constructor(
    private readonly client: Client,
    readonly now: number,
    readonly selection: Selection = {},
    /** Files answer questions that come together in one pass, but a service must not get hundreds at once. */
    width = Number.POSITIVE_INFINITY,
  ) {
    this.inTurn = pLimit(width);
  }

  async ask<Q extends Question>(question: Q, params: ParamsOf<Q>): Promise<Whole<Q>> {
    const { path, list } = question;
    const limit = list && MAX_LIST_ENTRIES + 1;
    const { selection, now } = this;
    const asked = { limit, host: selection.host, ...(params as object), ...narrowing(question, selection, now) };
    const answer = await this.inTurn(() => this.client.whole(question, asked as ParamsOf<Q>));
    // The page asks for a chart of all time, so its steps are cut to the window afterwards.
    const chart = answer as { series?: { from: number; to: number }[] };
    if (chart.series) chart.series = chart.series.filter(({ from, to }) => overlaps(selection, from, to));
    if (list && (answer as Record<string, unknown[]>)[list]?.splice(MAX_LIST_ENTRIES).length) {
      this.omissions.add(`A list of ${list} holds its first ${MAX_LIST_ENTRIES}.`);
    }
    this.answers.set(answerKey(path, params), list ? { ...(answer as object), next: null } : answer);
    return answer;
  }
}
