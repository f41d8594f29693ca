import type { Paging } from "../lib/core/paging.ts";
import type { OfflineReading } from "../lib/offline/read.ts";
import { allPages, ask } from "./ask.ts";
import type { LogOptions } from "./options.ts";
import type { Parameters } from "./service.ts";

interface PagedQuestion<Name, Answer> {
  name: Name;
  route: string;
  parameters: Parameters;
  offline(reading: OfflineReading, paging: Paging): Promise<Answer>;
}

/** An answer that has totals beside its list, with the lists of all its pages joined. */
export async function askWhole<Name extends string, Answer extends Record<Name, unknown[]> & { next: string | null }>(
  paths: string[],
  options: LogOptions & { limit?: number },
  { name, route, parameters, offline }: PagedQuestion<Name, Answer>,
): Promise<Omit<Answer, "next">> {
  const pages: Answer[] = [];
  const pageAt = async (paging: Paging) => {
    const page = await ask(paths, options, {
      route,
      parameters: { ...parameters, ...paging },
      // One page for all, or the files would be read again for each.
      offline: (reading) => offline(reading, { limit: options.limit ?? Number.POSITIVE_INFINITY }),
    });
    pages.push(page);
    return paths.length > 0 ? { ...page, next: null } : page;
  };
  const rows: unknown[][] = [];
  for await (const page of allPages<Name, unknown>(name, pageAt, options.limit)) rows.push(page);
  const { next: _next, ...answer } = { ...(pages[0] as Answer), [name]: rows.flat() };
  return answer;
}
