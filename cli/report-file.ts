import { existsSync, statSync, writeFileSync } from "node:fs";
import { snapshotOf } from "../lib/client/html/snapshot.ts";
import type { Window } from "../lib/core/dataset.ts";
import { causeOf } from "../lib/offline/inputs.ts";
import { dashboardPage } from "../lib/util/dashboard-page.ts";
import { CommandError } from "./errors.ts";
import { clearProgress, showProgress, warn } from "./output/messages.ts";
import type { Query } from "./query.ts";
import { readLogs } from "./read.ts";

/** Writes the dashboard, with all that it shows of some logs or of the service, as one file. */
export async function writeReportFile(file: string, query: Query, { from, to }: Window): Promise<void> {
  const { paths, options } = query;
  // As in `report --html *.log`, where the first log is taken for the file to write.
  const existing = existsSync(file) ? statSync(file) : null;
  if (existing?.isFile() && existing.size > 0 && !/\.html?$/i.test(file))
    throw new CommandError(`--html would overwrite ${file}; give it a name that ends in .html`);
  const source = query.asksService ? await query.client() : await readLogs(paths, { ...options, keepsText: true });
  showProgress(() => `Making ${file}`);
  const snapshot = await snapshotOf(source, Math.floor(Date.now() / 1000), { from, to, host: options.host });
  const page = await dashboardPage(snapshot);
  clearProgress();
  try {
    writeFileSync(file, page);
  } catch (error) {
    throw new CommandError(`cannot write ${file}: ${causeOf(error)}`);
  }
  for (const omission of snapshot.omissions) warn(`${file}: ${omission}`);
}
