import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { entryOf } from "../../lib/core/rows.ts";

/** Writes the events of a text log into `folder`, with a log for each job. */
export function splitByJob(log: string, folder: string): void {
  const jobs = new Map<string, string[]>();
  for (const event of readFileSync(log, "latin1").split("\n...\n").slice(0, -1)) {
    entryOf(jobs, event.slice("000 (".length, event.indexOf(")")), () => []).push(`${event}\n...\n`);
  }
  mkdirSync(folder);
  for (const [id, events] of jobs) writeFileSync(join(folder, `${id}.log`), events.join(""), "latin1");
}
