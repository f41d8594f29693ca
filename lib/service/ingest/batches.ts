import { type Fault, isFault, LimitExceeded } from "../../parse/faults.ts";
import { noProblems, readStatus } from "../../parse/read-status.ts";
import { type Position, Scan } from "../../parse/scan.ts";
import { FORMATS } from "../../systems/index.ts";
import { UTC } from "../../util/zone.ts";
import type { EntityUpdate, FileProgress } from "../store/cursors.ts";
import { Collector } from "./collector.ts";
import { hashOf, type Opening } from "./resume.ts";
import type { Upload } from "./upload.ts";

/** A batch is cut once it passes any of these. A file that is read whole is one batch. */
export interface BatchLimits {
  entities: number;
  factBytes: number;
  /** Of the file. */
  bytes: number;
  /** The limits are checked after each slice of this size. */
  sliceBytes: number;
}

/** Large, since a job costs one write for each batch that it appears in, and small enough for 512 MB. */
export const BATCH_LIMITS: BatchLimits = {
  entities: 25_000,
  factBytes: 24 * 2 ** 20,
  bytes: 128 * 2 ** 20,
  sliceBytes: 2 ** 18,
};

export interface IngestBudget {
  limits: BatchLimits;
  /** Whether there is time for another batch. */
  hasTime(): boolean;
}

/** The updates of one batch, and where the cursor stands after them. */
export interface Step {
  updates: EntityUpdate[];
  file: FileProgress;
}

/** Parses an upload from its opening to its end. The last step is the only one whose stage is not `reading`. */
export async function* batchesOf(
  upload: Upload,
  { source, from, provisional, behind, open }: Opening,
  settled: boolean,
  limits: BatchLimits,
): AsyncGenerator<Step> {
  const { host, path, modified, timezone, timezoneAssumed, zone, object } = upload;
  const collector = new Collector(from?.position.format ? structuredClone(from.problems) : noProblems(), provisional);
  const scan = new Scan(
    FORMATS,
    { path, zone: zone ?? UTC, modified, modifiedFraction: upload.modifiedFraction, received: object.uploaded },
    collector,
    from?.position,
    behind,
  );
  let packed = false;
  let fault: Fault | null = null;

  const step = (stage: FileProgress["stage"], position: Position, complete: boolean): Step => {
    const updates = collector.take();
    const seen = scan.recentBytes;
    const status = readStatus(scan, collector.allProblems, complete, fault);
    const file: FileProgress = {
      source,
      etag: object.etag,
      uploaded: object.uploaded,
      stage,
      packed,
      position,
      anchor: { from: scan.seenTo - seen.length, to: scan.seenTo, hash: hashOf(seen) },
      problems: structuredClone(collector.problems),
      tails: updates.filter(({ tail }) => tail.length > 0).map(({ kind, id }) => ({ kind, id })),
      record: { host, path, size: object.size, modified, timezone, timezoneAssumed, ...status },
    };
    return { updates, file };
  };

  async function* fullBatches(): AsyncGenerator<Step> {
    if (!zone)
      throw new LimitExceeded("unknown-timezone", `"${timezone}" is not a time zone, so its times cannot be read`);
    const opened = await open();
    packed = opened.packed;
    let batchStart = scan.readTo;
    for await (const chunk of opened.chunks) {
      for (let at = 0; at < chunk.length; at += limits.sliceBytes) {
        const full = collector.entityCount >= limits.entities || collector.factBytes >= limits.factBytes;
        const read = scan.readTo - batchStart;
        if ((full || read >= limits.bytes) && read > 0 && scan.position.format !== null) {
          yield step("reading", scan.position, false);
          batchStart = scan.readTo;
        }
        scan.push(chunk.subarray(at, at + limits.sliceBytes));
        if (scan.unknown) return;
      }
    }
  }

  try {
    yield* fullBatches();
  } catch (error) {
    if (!isFault(error)) throw error;
    fault = error;
  }

  let position = scan.position;
  let stage: FileProgress["stage"] = "done";
  let complete = false;
  try {
    if (!(fault instanceof LimitExceeded)) {
      scan.end();
      position = scan.position;
      collector.beginProvisional();
      if (scan.endsMidRecord && !settled) stage = "settling";
      else complete = scan.finish();
    }
  } catch (error) {
    if (!isFault(error)) throw error;
    fault = error;
  }
  yield step(stage, position, complete);
}
