import { QueryError } from "../../core/dataset.ts";
import type { Problem } from "../../core/file-record.ts";
import { unpackedInputs, withoutPacks } from "../../offline/archives.ts";
import { causeOf, findInputs, type Input } from "../../offline/inputs.ts";
import { isFault } from "../../parse/faults.ts";
import { Scan } from "../../parse/scan.ts";
import { CONDOR_FORMATS } from "../../systems/condor/parse/formats.ts";
import type { LogEvent } from "../../systems/condor/parse/log-event.ts";
import { FORMATS } from "../../systems/index.ts";
import type { Zone } from "../../util/zone.ts";
import { type LogOptions, type Paths, zoneOf } from "./options.ts";

export interface CondorLogEvent extends LogEvent {
  path: string;
}

export interface EventOptions extends LogOptions {
  /** Is told of damage, which is skipped. By default each problem is a process warning. */
  onProblem?(problem: Problem & { path: string }): void;
}

function warn({ path, offset, message }: Problem & { path: string }): void {
  process.emitWarning(`${path}: byte ${offset}: ${message}`, "JobtrailWarning");
}

function isOfAnotherKind({ known, unknown }: Scan): boolean {
  return unknown || (known !== null && !CONDOR_FORMATS.includes(known.format));
}

/** Pauses after each chunk, so that what it gave can be handed on before more is read. */
async function* feed(input: Input, scan: Scan, onProblem: (problem: Problem) => void): AsyncGenerator<void> {
  try {
    for await (const chunk of input.open()) {
      scan.push(chunk);
      if (isOfAnotherKind(scan)) return;
      yield;
    }
  } catch (error) {
    if (input.named && !isFault(error)) throw new QueryError(`Cannot read ${input.path}: ${causeOf(error)}`);
    onProblem({ offset: scan.readTo, severity: "damage", code: "unreadable", message: causeOf(error) });
  }
  scan.end();
  scan.finish();
  yield;
}

/** Returns whether the file is an HTCondor log. An empty one is. */
async function* eventsOf(input: Input, zone: Zone, onProblem: typeof warn): AsyncGenerator<CondorLogEvent, boolean> {
  const { path, modified } = input;
  const events: CondorLogEvent[] = [];
  const problems: Problem[] = [];
  const problem = (found: Problem) => problems.push(found);
  const scan = new Scan(
    FORMATS,
    { path, zone, modified },
    { fact() {}, problem, record: (_format, event) => events.push({ path, ...(event as LogEvent) }) },
  );
  for await (const _chunk of feed(input, scan, problem)) {
    if (isOfAnotherKind(scan)) break;
    for (const found of problems.splice(0)) onProblem({ path, ...found });
    yield* events.splice(0);
  }
  return !isOfAnotherKind(scan);
}

/**
 * Every whole event of some HTCondor logs, file by file and in file order, without holding a file in memory.
 * An event that is in two of the files comes twice. Other files in a folder are passed over.
 */
export async function* readEvents(paths: Paths, options: EventOptions = {}): AsyncGenerator<CondorLogEvent, void> {
  const zone = zoneOf(options);
  const given = [paths].flat();
  let hasLog = false;
  for await (const found of await withoutPacks(await findInputs(given, options))) {
    for await (const input of unpackedInputs(found)) {
      const isLog = yield* eventsOf(input, zone, options.onProblem ?? warn);
      if (!isLog && input.named) throw new QueryError(`${input.path} is not an HTCondor event log`);
      hasLog ||= isLog;
    }
  }
  if (!hasLog) throw new QueryError(`Found no HTCondor event log in ${given.join(", ")}`);
}
