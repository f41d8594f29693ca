import type { Dataset } from "../core/dataset.ts";
import type { FileRecord } from "../core/file-record.ts";
import { FILE_STATUSES } from "../core/file-record.ts";
import { ACTIVE_FILES } from "../core/item-aggregates.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";
import * as p from "../core/params.ts";
import { question } from "../core/question.ts";
import * as s from "../core/schema.ts";

const QUIET_SECONDS = 24 * 3600;

const FILTERS = {
  status: p.choice(FILE_STATUSES, "only files with this status"),
  path: p.text("only files whose path starts so", "prefix"),
};

const PROBLEM = s.object({
  offset: s.int(),
  severity: s.oneOf(["damage", "notice"], "`damage` means that some of the file was skipped"),
  code: s.text(),
  message: s.text(),
});

const FILE = s.object({
  host: s.text(),
  path: s.text(),
  system: s.textOrNull(),
  format: s.textOrNull(),
  status: s.oneOf(FILE_STATUSES),
  size: s.int(),
  bytesRead: s.int("After unpacking, like the offset of a problem"),
  modified: s.int(),
  timezone: s.text(),
  timezoneAssumed: s.boolean("Neither the file nor its host names a zone"),
  active: s.boolean("It holds a job that is not over, or has changed in the last 24 hours"),
  problems: s.list(PROBLEM, "The first few"),
  problemCount: s.int(),
});
export type ListedFile = s.Infer<typeof FILE>;

/** Each file's status, by host and path. */
export async function listFiles(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  query: p.ValuesOf<typeof FILTERS> & Paging = {},
): Promise<{ files: ListedFile[]; next: string | null }> {
  const parts = hosts.map(
    (host): Part<FileRecord> => ({
      name: host,
      prefix: query.path,
      page: (after, limit) => dataset.files(host, { prefix: query.path, after, limit }),
      keyOf: (file) => file.path,
    }),
  );
  const { status } = query;
  const { entries, next } = await pageThrough(parts, query, status && ((file) => file.status === status));
  const files: ListedFile[] = [];
  for (const host of new Set(entries.map((file) => file.host))) {
    const unfinished = new Set(
      (await dataset.totals(ACTIVE_FILES, { hosts: [host], by: ["path"] })).map(({ path }) => path),
    );
    for (const file of entries.filter((entry) => entry.host === host)) {
      files.push({ ...file, active: unfinished.has(file.path) || now - file.modified < QUIET_SECONDS });
    }
  }
  return { files, next };
}

export const filesQuestion = question({
  path: "/v1/files",
  summary: "What became of each file, by host and path",
  params: FILTERS,
  answer: s.object({ files: s.list(FILE), next: s.next }),
  list: "files",
  run: ({ dataset, hosts, now }, params) => listFiles(dataset, hosts, now, params),
});
