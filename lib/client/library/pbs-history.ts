import { QueryError } from "../../core/dataset.ts";
import type { FileRecord } from "../../core/file-record.ts";
import type { NamePatterns } from "../../offline/inputs.ts";
import { readPaths } from "../../offline/read.ts";
import { HistoryRecorder, type PbsHistory } from "../../systems/pbs/model/history.ts";
import { findZone } from "../../util/zone.ts";

export type { QueueCounts, QueuedJob } from "../../core/queue-state.ts";
export type { PbsHistory } from "../../systems/pbs/model/history.ts";
export type { PbsJob } from "../../systems/pbs/model/job.ts";
export type { PbsEvent, PbsReplay } from "../../systems/pbs/model/replay.ts";

export interface PbsHistoryOptions extends NamePatterns {
  /** The PBS server's zone, such as `Europe/Oslo`. By default this machine's. */
  timezone?: string;
}

/** Reads accounting logs from files and folders. `files` tells each file's status and problems. */
export async function readPbsHistory(
  paths: string | readonly string[],
  { timezone, include, exclude }: PbsHistoryOptions = {},
): Promise<PbsHistory & { files: readonly FileRecord[] }> {
  const zone = timezone === undefined ? undefined : findZone(timezone);
  if (zone === null) throw new QueryError(`"${timezone}" is not a time zone, such as Europe/Oslo or -05:00`);
  const recorder = new HistoryRecorder();
  const reading = await readPaths([paths].flat(), { zone, include, exclude, recordsOf: recorder.recordsOf });
  return Object.assign(await recorder.history(reading), { files: reading.files });
}
