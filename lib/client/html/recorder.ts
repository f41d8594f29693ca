import type { ParamsOf, Question } from "../../core/question.ts";
import type { Client, Whole } from "../client.ts";
import { answerKey } from "./snapshot-format.ts";

const MAX_LIST_ENTRIES = 10_000;

/** Asks questions, and keeps the answers as the service would give them in one page. */
export class Recorder {
  readonly answers = new Map<string, unknown>();
  readonly omissions = new Set<string>();

  constructor(
    private readonly client: Client,
    readonly now: number,
  ) {}

  async ask<Q extends Question>(question: Q, params: ParamsOf<Q>): Promise<Whole<Q>> {
    const { path, list } = question;
    const limit = list && MAX_LIST_ENTRIES + 1;
    const answer = await this.client.whole(question, { limit, ...(params as object) } as ParamsOf<Q>);
    if (list && (answer as Record<string, unknown[]>)[list]?.splice(MAX_LIST_ENTRIES).length) {
      this.omissions.add(`A list of ${list} holds its first ${MAX_LIST_ENTRIES}.`);
    }
    this.answers.set(answerKey(path, params), list ? { ...(answer as object), next: null } : answer);
    return answer;
  }
}
