import { existsSync, statSync, writeFileSync } from "node:fs";
import { snapshotOf } from "../lib/client/html/snapshot.ts";
import { causeOf } from "../lib/offline/inputs.ts";
import { dashboardPage } from "../lib/util/dashboard-page.ts";
import { CommandError } from "./errors.ts";
import type { LogOptions } from "./options.ts";
import { clearProgress, showProgress, warn } from "./output/messages.ts";
import { readLogs } from "./read.ts";

/** Writes the dashboard, with all that it shows of some logs, as one file. */
export async function writeReportFile(file: string, paths: string[], options: LogOptions): Promise<void> {
  if (paths.length === 0)
    throw new CommandError("--html needs the paths of some logs; a service has its own dashboard");
  // As in `report --html *.log`, where the first log is taken for the file to write.
  const existing = existsSync(file) ? statSync(file) : null;
  if (existing?.isFile() && existing.size > 0 && !/\.html?$/i.test(file))
    throw new CommandError(`--html would overwrite ${file}; give it a name that ends in .html`);
  const reading = await readLogs(paths, { ...options, keepsText: true });
  showProgress(() => `Making ${file}`);
  const snapshot = await snapshotOf(reading, Math.floor(Date.now() / 1000));
  const page = await dashboardPage(snapshot);
  clearProgress();
  try {
    writeFileSync(file, page);
  } catch (error) {
    throw new CommandError(`cannot write ${file}: ${causeOf(error)}`);
  }
  for (const omission of snapshot.omissions) warn(`${file}: ${omission}`);
}
