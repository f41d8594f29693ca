import type { Basis } from "../lib/core/caveat.ts";
import type { FileRecord } from "../lib/core/file-record.ts";
import { findInputs } from "../lib/offline/inputs.ts";
import { type OfflineReading, type Progress, type ReadOptions, readInputs } from "../lib/offline/read.ts";
import { caveatsOf } from "../lib/questions/caveats.ts";
import { formatNamed } from "../lib/systems/index.ts";
import { TEXTS } from "../lib/systems/pegasus/entities/text.ts";
import { byteSize, plural } from "../lib/util/printable.ts";
import { CommandError } from "./errors.ts";
import { prepareToRead } from "./long-read.ts";
import type { LogOptions } from "./options.ts";
import { clearProgress, showProgress, warn } from "./output/messages.ts";

type Options = LogOptions &
  Pick<ReadOptions, "recordsOf"> & {
    /** Jobs' stdout and stderr can be most of a folder, and few commands show them. */
    keepsText?: boolean;
  };

const WARNINGS_SHOWN = 50;

function describeProgress({ path, bytesDone, bytesTotal }: Progress): string {
  const share = bytesTotal ? ` of ${byteSize(bytesTotal)} (${Math.floor((100 * bytesDone) / bytesTotal)}%)` : "";
  return `Read ${byteSize(bytesDone)}${share}: ${path}`;
}

function* warningsOf({ path, status, problems, problemCount }: FileRecord): Generator<string> {
  for (const { offset, message } of problems) {
    yield status === "unknown" ? `${path}: ${message}` : `${path}: byte ${offset}: ${message}`;
  }
  if (problemCount > problems.length) yield `${path}: ${plural(problemCount - problems.length, "more problem")}`;
}

/** Folders hold much besides logs, so those files get one line between them. */
function warnOf(files: readonly FileRecord[], named: ReadonlySet<string>): void {
  const isPassedOver = (file: FileRecord) => file.status === "unknown" && !named.has(file.path);
  const warnings = files.flatMap((file) => (isPassedOver(file) ? [] : [...warningsOf(file)]));
  for (const warning of warnings.slice(0, WARNINGS_SHOWN)) warn(warning);
  const hint = "`jobtrail files` on the same paths lists them";
  if (warnings.length > WARNINGS_SHOWN) warn(`${plural(warnings.length - WARNINGS_SHOWN, "more warning")}; ${hint}`);
  const passedOver = files.filter(isPassedOver).length;
  if (passedOver > 0) warn(`passed over ${plural(passedOver, "file")} of no known format; ${hint}`);
}

/** Reads whatever the paths hold, logs or not, with progress and warnings on standard error. */
export async function readFiles(paths: readonly string[], options: Options, { warnings = true } = {}) {
  const { include, exclude, host, timezone: zone, recordsOf } = options;
  const inputs = await findInputs(paths, { include, exclude });
  await prepareToRead(inputs.reduce((bytes, { size }) => bytes + (size ?? 0), 0));
  const onProgress = (progress: Progress) => showProgress(() => describeProgress(progress));
  const reading = await readInputs(inputs, {
    host,
    zone,
    onProgress,
    recordsOf,
    omit: options.keepsText ? [] : [TEXTS],
  });
  clearProgress();
  if (warnings) warnOf(reading.files, new Set(inputs.filter(({ named }) => named).map(({ path }) => path)));
  return reading;
}

function isLog({ format, status, size }: FileRecord): boolean {
  // An empty file may have no format, yet it is a log.
  return format === null || size === 0 ? status === "read" : !formatNamed(format)?.format.supporting;
}

/** Finding no log is an error, as an answer of zero would pass for the truth. */
export function checkHasLog(reading: OfflineReading, paths: readonly string[]): OfflineReading {
  if (reading.files.some(isLog)) return reading;
  throw new CommandError(`found no log in ${paths.length > 3 ? `these ${paths.length} paths` : paths.join(", ")}`);
}

export async function readLogs(paths: readonly string[], options: Options): Promise<OfflineReading> {
  return checkHasLog(await readFiles(paths, options), paths);
}

/** For a command that asks no question. */
export const caveatsIn = ({ dataset, host }: OfflineReading, basis: Basis) =>
  caveatsOf(dataset, { ...basis, hosts: [host] });
