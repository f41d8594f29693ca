import { allEntries } from "../../core/dataset.ts";
import { FILE_FLAWS, flawsOf } from "../../core/file-flaws.ts";
import { decode, peek } from "../../parse/decode.ts";
import { isFault } from "../../parse/faults.ts";
import { formatNamed, JOB_SYSTEMS } from "../../systems/index.ts";
import type { Services } from "../services.ts";
import { objectChunks } from "../store/bucket.ts";
import type { FileProgress } from "../store/cursors.ts";
import { listFileRecords } from "../store/file-records.ts";
import { logKey } from "../store/log-key.ts";
import { noteLogStart } from "../store/log-starts.ts";
import { enqueueKeys } from "../store/queue.ts";
import type { Step } from "./batches.ts";
import { hashOf } from "./resume.ts";
import type { Upload } from "./upload.ts";

/** A few records, with their times, ids and addresses: no two logs share them by chance. */
const COMPARED_BYTES = 1024;

async function startOf(services: Services, { object }: Upload): Promise<Buffer | null> {
  try {
    const [start] = await peek((await decode(objectChunks(services, object, 0))).chunks, COMPARED_BYTES);
    return start.subarray(0, COMPARED_BYTES);
  } catch (error) {
    if (isFault(error)) return null;
    throw error;
  }
}

function holdsJobs(before: FileProgress | null, { updates, file }: Step): boolean {
  const isFromFormat1 = before !== null && before.flaws === undefined;
  const readBefore = isFromFormat1 && file.position.format !== null && JOB_SYSTEMS.includes(file.record.system ?? "");
  return readBefore || [...updates, ...file.tails].some(({ kind }) => JOB_SYSTEMS.includes(kind));
}

/** The other hosts' copies of this log. They are never forgotten, as the jobs that were counted stay. */
async function twinsOf(services: Services, upload: Upload | null, before: FileProgress | null, step: Step) {
  const { twins = [], comparedBytes = 0 } = before ?? {};
  const isSnapshot = formatNamed(step.file.record.format ?? "")?.format.whole;
  // A snapshot is new at every poll, so only the first at each path is compared.
  const compared = isSnapshot || before?.source.version === step.file.source.version ? comparedBytes : 0;
  const start = upload && compared < COMPARED_BYTES && holdsJobs(before, step) && (await startOf(services, upload));
  if (!start) return { twins, comparedBytes: compared };
  const found = await noteLogStart(services, hashOf(start), upload);
  return { twins: [...new Set([...twins, ...found])], comparedBytes: start.length };
}

/** Adds any change of the file's flaws to the step, so that they reach the totals exactly once, as facts do. */
export async function withFlaws(
  services: Services,
  upload: Upload | null,
  before: FileProgress | null,
  step: Step,
): Promise<Step> {
  const { record, stage } = step.file;
  const counted = before?.flaws ?? [];
  const shared = await twinsOf(services, upload, before, step);
  const flaws = stage === "done" ? flawsOf(record, formatNamed(record.format ?? "")?.format, shared.twins) : counted;
  const update = { kind: FILE_FLAWS.name, id: record.path, facts: [flaws], tail: [] };
  return {
    file: { ...step.file, ...shared, flaws },
    updates: JSON.stringify(flaws) === JSON.stringify(counted) ? step.updates : [...step.updates, update],
  };
}

/** Format 1 did not count flaws. Ingest does so at its next look at a file, even at one that has been deleted. */
export async function queueStoredFiles(services: Services, host: string): Promise<void> {
  const keys: string[] = [];
  for await (const file of allEntries((after) => listFileRecords(services, host, { after, limit: 1000 }))) {
    if (file.status !== "read" || !formatNamed(file.format ?? "")?.format.supporting) keys.push(logKey(file));
  }
  await enqueueKeys(services, keys);
}
