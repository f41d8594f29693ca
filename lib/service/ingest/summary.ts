import type { Kind } from "../../core/entity.ts";
import { postItem } from "../../core/item-aggregates.ts";
import { Ledger } from "../../core/totals.ts";
import type { Change, Move, Subject } from "../store/entities.ts";

type Summary = Pick<Subject, "states" | "pages">;

const everyBook = () => true;

/** What a subject's items add to the reports now, and how that differs from what they added before. */
export function summarize(
  kind: Kind,
  subjectId: string,
  items: readonly unknown[],
  before: Summary | undefined,
): { summary: Summary; difference: Pick<Change, "moves" | "pages"> } {
  const ledger = new Ledger();
  const states: Summary["states"] = [];
  const left = [...(before?.states ?? [])];
  const moves: Move[] = [];
  let latest: number | null = null;
  for (const item of items) {
    postItem(kind, item, ledger.post, everyBook);
    const { state, since, group = null, id = subjectId } = kind.status(item);
    latest = since;
    if (state === null || kind.family === null) continue;
    const ownId: [string?] = id === subjectId ? [] : [id];
    states.push([state, group, ...ownId]);
    const stayed = left.findIndex((old) => old[0] === state && old[1] === group);
    if (stayed === -1) moves.push([state, group, 1, since, ...ownId]);
    else left.splice(stayed, 1);
  }
  for (const [state, group, ...ownId] of left) moves.push([state, group, -1, latest, ...ownId]);
  const pages = ledger.toPages();
  const added = before ? ledger.addPages(before.pages, -1).toPages() : pages;
  return { summary: { states, pages }, difference: { moves, pages: added } };
}
