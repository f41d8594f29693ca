import { MAX_LIMIT } from "../lib/core/paging.ts";
import type { OfflineReading } from "../lib/offline/read.ts";
import { CommandError, EXIT } from "./errors.ts";
import type { LogOptions } from "./options.ts";
import { showProgress, warn } from "./output/messages.ts";
import { readLogs } from "./read.ts";
import { getFromService, type Parameters } from "./service.ts";

/** One question, as a route of the service and as a query on files that were just read. */
export interface Question<Answer> {
  route: string;
  /** `host` is added. Absent values are left out. */
  parameters?: Parameters;
  offline(reading: OfflineReading): Promise<Answer>;
}

interface Paging {
  limit: number;
  cursor: string | null;
}

type Page<Name extends string, Row> = Record<Name, Row[]> & { next?: string | null };

export interface ListQuestion<Name extends string, Row> extends Omit<Question<never>, "offline"> {
  /** The field of the answer that holds the list. */
  name: Name;
  offline(reading: OfflineReading, paging: Paging): Promise<Page<Name, Row>>;
}

/** Throws unless a query that was given no paths can go to the service. */
export function checkServiceQuery({ include, exclude }: LogOptions): void {
  if (include || exclude) throw new CommandError("--include and --exclude choose files in folders: give a folder");
  if (!process.env.JOBTRAIL_URL) {
    throw new CommandError("give the paths of some logs, or set JOBTRAIL_URL and JOBTRAIL_TOKEN to ask a service");
  }
}

const checkedHosts = new Set<string>();

/** A mistyped host would otherwise give zeros that pass for the truth. */
export async function warnOfUnknownHost(host: string | undefined): Promise<void> {
  if (host === undefined || checkedHosts.has(host)) return;
  checkedHosts.add(host);
  const { hosts } = await getFromService<{ hosts?: unknown[] }>("/v1/hosts", { host });
  if (hosts?.length === 0) warn(`the service knows no host ${host}; \`jobtrail hosts\` lists those that it does`);
}

/** Explains an empty answer that was asked for between an upload and the tick that takes it in. */
export async function warnOfBacklog(host: string | undefined): Promise<void> {
  const { hosts } = await getFromService<{ hosts?: { pending: number }[] }>("/v1/hosts", { host });
  if (hosts?.some(({ pending }) => pending > 0)) {
    warn("some uploads are not in the report yet: ask again when `jobtrail hosts` shows none pending");
  }
}

/** Answers from the logs at `paths`, or with none from the service. */
export async function ask<Answer>(paths: string[], options: LogOptions, question: Question<Answer>): Promise<Answer> {
  if (paths.length > 0) return question.offline(await readLogs(paths, options));
  checkServiceQuery(options);
  await warnOfUnknownHost(options.host);
  return getFromService(question.route, { host: options.host, ...question.parameters });
}

/** The pages of a list, following `next` until the end or until `most` entries have come. */
export async function* allPages<Name extends string, Row>(
  name: Name,
  pageAt: (paging: Paging) => Promise<Page<Name, Row>>,
  most = Number.POSITIVE_INFINITY,
): AsyncGenerator<Row[]> {
  let cursor: string | null = null;
  let count = 0;
  do {
    const page: Page<Name, Row> = await pageAt({ limit: Math.min(MAX_LIMIT, most - count), cursor });
    if (!Array.isArray(page[name])) {
      throw new CommandError(`the answer has no list of ${name}: is JOBTRAIL_URL right?`, EXIT.service);
    }
    const rows = page[name].slice(0, most - count);
    count += rows.length;
    cursor = page.next ?? null;
    yield rows;
    if (cursor) showProgress(() => `Listed ${count} ${name}`);
  } while (cursor && count < most);
}

export function servicePages<Row>(name: string, route: string, parameters: Parameters, most?: number) {
  return allPages<string, Row>(name, (paging) => getFromService(route, { ...parameters, ...paging }), most);
}

/** As `ask`, for a list. Pass the pages to `printList`. */
export async function askList<Name extends string, Row>(
  paths: string[],
  options: LogOptions & { limit?: number },
  { name, route, parameters, offline }: ListQuestion<Name, Row>,
): Promise<AsyncIterable<Row[]>> {
  if (paths.length === 0) {
    checkServiceQuery(options);
    await warnOfUnknownHost(options.host);
    return servicePages<Row>(name, route, { host: options.host, ...parameters }, options.limit);
  }
  const reading = await readLogs(paths, options);
  return allPages(name, (paging) => offline(reading, paging), options.limit);
}
