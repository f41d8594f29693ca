import { filesQuestion, type ListedFile } from "../../lib/questions/files.ts";
import { byteSize } from "../../lib/util/printable.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import type { ListView } from "../output/views.ts";
import { queryCommand } from "../query.ts";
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

export const define = queryCommand({
  description: "List what became of each file: read, read in part, of no known format, or refused.",
  asks: [filesQuestion],
  limit: "files",
  examples: [
    ["files runs/", "which files in a folder are logs"],
    ["files --host submit1 --status partial", "uploads that the service could not read in full"],
  ],

  // The list says all that the warnings would, and is wanted most when no file is a log.
  read: (paths, options) => readFiles(paths, options, { warnings: false }),
  async run(query) {
    await query.printList(filesQuestion, view(query.zone, query.asksService));
    if (!query.asksService) checkHasLog(await query.reading(), query.paths);
  },
});
