import { allEntries, type Dataset, mergedItem, type Scope } from "../../../core/dataset.ts";
import type { OnHost } from "../../../core/entity.ts";
import { STATE_COUNTS } from "../../../core/item-aggregates.ts";
import { MAX_LIMIT } from "../../../core/paging.ts";
import { groupBy } from "../../../core/rows.ts";
import type { TotalsRow } from "../../../core/totals.ts";
import { inParallel } from "../../../util/concurrency.ts";
import { type BadSite, badSitesAcrossTasks } from "../advice/bad-sites.ts";
import { FAILED_QUERIES, type FailedQuery, TASKS } from "../entities.ts";
import { type AttentionReason, isPastLifetime, reasonsAt } from "../model/condition.ts";
import { type Outline, outlineOf, TASK_OUTLINES } from "../model/outline.ts";
import { staleBy, type Task, type TaskRow } from "../model/task.ts";
import { type NameParts, nameParts } from "../model/task-name.ts";

export interface CatalogueEntry extends Outline, NameParts {
  /** The one that has its newest report. */
  host: string;
  hosts: readonly string[];
  attention: AttentionReason[];
}

/** Every task of some hosts, once. */
export interface Catalogue {
  entries: CatalogueEntry[];
  /** Judged over all tasks within their lifetime, whichever of them a list shows. */
  badSites: BadSite[];
  /** The whole task, merged from all its hosts. */
  load(entry: Pick<CatalogueEntry, "taskName" | "hosts">): Promise<OnHost<Task> | undefined>;
}

type HostOutline = Outline & { host: string };

async function outlinesFromFacts(dataset: Dataset, host: string): Promise<HostOutline[]> {
  const ids: string[] = [];
  for await (const { id } of allEntries((after) => dataset.rows(TASKS, host, { after, limit: MAX_LIMIT })))
    ids.push(id);
  const outlines = await inParallel(ids, async (id) =>
    (await dataset.items(TASKS, host, id)).map(({ row }) => outlineOf(row)),
  );
  return outlines.flat().map((outline) => ({ ...outline, host }));
}

async function outlinesByHost(dataset: Dataset, hosts: readonly string[]): Promise<HostOutline[]> {
  const [counts, stored] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts, where: { type: TASKS.name }, by: ["host"] }),
    dataset.totals(TASK_OUTLINES, { hosts, by: ["host", "outline"] }),
  ]);
  const outlines = await inParallel(counts, async ({ host, sums }) => {
    const own = stored.filter((row) => row.host === host);
    // Tasks stored in format 1 have no outlines until their totals have been refilled.
    if (own.length !== sums.count) return outlinesFromFacts(dataset, host);
    return own.map(({ outline }): HostOutline => ({ ...JSON.parse(outline), host }));
  });
  return outlines.flat();
}

async function failedQueriesOf(dataset: Dataset, hosts: Iterable<string>): Promise<Map<string, FailedQuery>> {
  const byFile = new Map<string, FailedQuery>();
  for (const host of hosts) {
    const rows = allEntries((after) => dataset.rows(FAILED_QUERIES, host, { after, limit: MAX_LIMIT }));
    for await (const { id, row } of rows) byFile.set(`${host}/${id}`, row);
  }
  return byFile;
}

/** An error may have overwritten the saved output that the task's report came from. */
function withFailedQuery(found: OnHost<Task>, failed: FailedQuery | undefined): OnHost<Task> {
  const { row } = found.item;
  if (!failed || failed.at <= Math.max(row.reportedAt, row.stale?.at ?? 0)) return found;
  return { ...found, item: { ...found.item, row: { ...row, stale: staleBy(failed.cause, failed.at) } } };
}

/** One task by its full name, at less cost than through a catalogue. */
export async function loadTask(
  dataset: Dataset,
  hosts: readonly string[],
  taskName: string,
): Promise<OnHost<Task> | undefined> {
  const found = await mergedItem(dataset, TASKS, hosts, taskName);
  return found && withFailedQuery(found, (await dataset.items(FAILED_QUERIES, found.host, found.item.row.path))[0]);
}

/** The sites that stand out across tasks, if they can bear on this one. */
export async function badSitesFor(
  { sites }: TaskRow,
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
): Promise<BadSite[]> {
  return sites.length > 0 ? (await catalogueOf(dataset, hosts, now)).badSites : [];
}

export async function catalogueOf(dataset: Dataset, hosts: readonly string[], now: number): Promise<Catalogue> {
  const outlines = await outlinesByHost(dataset, hosts);
  const failedQueries = await failedQueriesOf(dataset, new Set(outlines.map(({ host }) => host)));

  const load: Catalogue["load"] = async (entry) => {
    const found = await mergedItem(dataset, TASKS, entry.hosts, entry.taskName);
    return found && withFailedQuery(found, failedQueries.get(`${found.host}/${found.item.row.path}`));
  };

  const entries = await inParallel(
    groupBy(outlines, ({ taskName }) => taskName),
    async (copies): Promise<CatalogueEntry> => {
      const newest = copies.reduce((best, copy) => (copy.reportedAt > best.reportedAt ? copy : best));
      const own = { ...newest, ...nameParts(newest.taskName), hosts: copies.map(({ host }) => host) };
      const needsFacts = copies.length > 1 || failedQueries.has(`${own.host}/${own.path}`);
      const found = needsFacts && !isPastLifetime(own, now) ? await load(own) : undefined;
      const entry = found ? { ...own, ...outlineOf(found.item.row), host: found.host } : own;
      const dataset = entry.dataset ?? copies.find((copy) => copy.dataset !== null)?.dataset ?? null;
      return { ...entry, dataset, attention: reasonsAt(now, entry, entry.reasons) };
    },
  );
  const live = entries.filter((entry) => !isPastLifetime(entry, now));
  return { entries, badSites: badSitesAcrossTasks(live.map(({ siteRates }) => siteRates)), load };
}

export async function taskCounts({ dataset, hosts, now }: Scope): Promise<TotalsRow<typeof STATE_COUNTS>[]> {
  const { entries } = await catalogueOf(dataset, hosts, now);
  return groupBy(entries, ({ host, status }) => [host, status]).map((group) => {
    const [{ host, status }] = group;
    return { host, type: TASKS.name, state: status, start: 0, sums: { count: group.length }, samples: [] };
  });
}

/** What people call a task: its full name, its id, or its request name with or without `crab_`. */
export function namesOf({ taskName, taskId, requestName }: CatalogueEntry): string[] {
  return [taskName, taskId, requestName, requestName?.replace(/^crab_/, "")].flatMap((name) => name || []);
}
