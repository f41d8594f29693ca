import type { Dataset } from "../../core/dataset.ts";
import { listFileRecords } from "./cursors.ts";
import { resolveSubject, subjectKey, subjectsOf } from "./entities.ts";
import { listSubjects } from "./entity-list.ts";
import { lastUploads } from "./hosts.ts";
import type { Database } from "./table.ts";
import { readSeries, readSheet } from "./totals.ts";

/** The service's tables. Items and rows change as a file is read; sheets follow at the next tick. */
export function storedDataset(database: Database): Dataset {
  return {
    hosts: async () => [...(await lastUploads(database)).keys()],
    async items(kind, host, id) {
      const subject = await subjectsOf(database).get(subjectKey(kind, host, id));
      return subject ? resolveSubject(kind, host, subject.body) : [];
    },
    rows: (kind, host, range) => listSubjects(database, kind, host, range),
    sheet: (book, hosts, window = {}) => readSheet(database, book, hosts, window),
    series: (book, hosts, period, window) => readSeries(database, book, hosts, period, window),
    files: (host, range) => listFileRecords(database, host, range),
  };
}
