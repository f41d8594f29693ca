import type { Dataset } from "../core/dataset.ts";
import type { FileRecord, FileStatus } from "../core/file-record.ts";
import { ACTIVE_FILES } from "../core/item-aggregates.ts";
import { type Paging, type Part, pageThrough } from "../core/paging.ts";

const QUIET_SECONDS = 24 * 3600;

export interface FileFilters {
  /** The start of the path. */
  path?: string;
  status?: FileStatus;
}

export interface ListedFile extends FileRecord {
  /** It holds a job that is not over, or has changed in the last 24 hours. */
  active: boolean;
}

/** Each file's status, by host and path. */
export async function listFiles(
  dataset: Dataset,
  hosts: readonly string[],
  now: number,
  query: FileFilters & Paging = {},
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
