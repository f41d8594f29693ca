import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { event, execute, logText, submit, T0, terminate } from "../support/condor-log.ts";

export const header = (sequence) =>
  logText([event(8, "-1.-1", T0, [`Global JobLog: ctime=${T0 + sequence} id=ap.1 sequence=${sequence} size=0 `])]);
export const start = (job) => logText([submit(`${job}.0`, T0 + job * 60), execute(`${job}.0`, T0 + job * 60 + 5)]);
export const end = (job) => logText([terminate(`${job}.0`, T0 + job * 60 + 70)]);

/** As HTCondor does: it puts the size in the header, and then renames the file. */
export function rotate({ folder, append }, sequence) {
  const live = join(folder, "EventLog");
  writeFileSync(live, readFileSync(live, "utf8").replace("size=0", "size=9"));
  renameSync(live, `${live}.old`);
  append("EventLog", header(sequence));
}
