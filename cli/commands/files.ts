import type { Command } from "commander";
import { FILE_STATUSES } from "../../lib/core/file-record.ts";
import type { Paging } from "../../lib/core/paging.ts";
import { type FileFilters, type ListedFile, listFiles } from "../../lib/questions/files.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { allPages, checkServiceQuery, servicePages } from "../ask.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withQueryOptions,
  zoneOf,
} from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { byteSize } from "../output/text.ts";
import { type ListView, printList } from "../output/views.ts";
import { checkHasLog, readFiles } from "../read.ts";

function problemCell({ problems, problemCount }: ListedFile): string | null {
  const worst = problems.findLast(({ severity }) => severity === "damage") ?? problems[0];
  if (!worst) return null;
  const others = problemCount > 1 ? ` (and ${problemCount - 1} more)` : "";
  return `${worst.offset > 0 ? `byte ${worst.offset}: ` : ""}${worst.message}${others}`;
}

function view(zone: Zone, fromService: boolean): ListView<ListedFile> {
  return {
    name: "files",
    columns: [
      { title: "HOST", cell: (file) => (fromService ? file.host : null), optional: true },
      { title: "PATH", cell: (file) => file.path },
      { title: "FORMAT", cell: (file) => file.format },
      { title: "STATUS", cell: (file) => file.status },
      { title: "SIZE", cell: (file) => byteSize(file.size), right: true },
      { title: "MODIFIED", cell: (file) => timeCell(file.modified, zone) },
      { title: "ZONE", cell: (file) => file.timezone + (file.timezoneAssumed ? " (assumed)" : "") },
      { title: "ACTIVE", cell: (file) => (file.active ? "yes" : "no") },
      { title: "PROBLEM", cell: problemCell, optional: true },
    ],
    fields: [
      "host",
      "path",
      "system",
      "format",
      "status",
      "size",
      "bytesRead",
      "modified",
      "timezone",
      "timezoneAssumed",
      "active",
      "problemCount",
      "problems",
    ],
  };
}

async function files(paths: string[], options: QueryOptions & FileFilters & Paging): Promise<void> {
  const parameters = { path: options.path, status: options.status };
  const { format, host, limit } = options;
  if (paths.length === 0) {
    checkServiceQuery(options);
    const pages = servicePages<ListedFile>("files", "/v1/files", { host, ...parameters }, limit);
    return printList(format, pages, view(zoneOf(options), true));
  }
  // The list says all that the warnings would, and is wanted most when no file is a log.
  const reading = await readFiles(paths, options, { warnings: false });
  const now = Math.floor(Date.now() / 1000);
  const pageAt = (paging: Paging) => listFiles(reading.dataset, [reading.host], now, { ...parameters, ...paging });
  await printList(format, allPages("files", pageAt, limit), view(zoneOf(options), false));
  checkHasLog(reading, paths);
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description("List what became of each file: read, read in part, of no known format, or refused.")
    .addOption(choiceOption("--status <status>", "only files with this fate", FILE_STATUSES))
    .option("--path <prefix>", "only files whose path starts so", parseName)
    .action(files);
  withExamples(withLimit(command, "files"), [
    ["files runs/", "which files in a folder are logs"],
    ["files --host submit1 --status partial", "uploads that the service could not read in full"],
  ]);
}
