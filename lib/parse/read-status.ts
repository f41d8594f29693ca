import { type FileRecord, PROBLEMS_KEPT, type Problem } from "../core/file-record.ts";
import { BrokenPacking, LimitExceeded } from "./faults.ts";
import type { Scan } from "./scan.ts";

/** The first problems of a file, and how many it has in all. */
export interface Problems {
  kept: Problem[];
  count: number;
  damaged: boolean;
}

const MESSAGE_CHARACTERS = 500;

export function noProblems(): Problems {
  return { kept: [], count: 0, damaged: false };
}

export function addProblem(problems: Problems, problem: Problem): void {
  problems.count++;
  problems.damaged ||= problem.severity === "damage";
  const isNewCaveat = problem.caveat && !problems.kept.some(({ caveat }) => caveat === problem.caveat);
  if (problems.kept.length >= PROBLEMS_KEPT && !isNewCaveat) return;
  problems.kept.push({ ...problem, message: problem.message.slice(0, MESSAGE_CHARACTERS) });
}

/** Why reading stopped before the file's end. */
export type Fault = LimitExceeded | BrokenPacking;

export function isFault(error: unknown): error is Fault {
  return error instanceof LimitExceeded || error instanceof BrokenPacking;
}

export type ReadStatus = Pick<FileRecord, "system" | "format" | "status" | "bytesRead" | "problems" | "problemCount">;

/** What became of a file. `complete` says that the scan reached its end and left no half-written record. */
export function readStatus(scan: Scan, problems: Problems, complete: boolean, fault: Fault | null): ReadStatus {
  const last: Problem[] = [];
  if (fault) {
    const code = fault instanceof LimitExceeded ? fault.code : "broken-gzip";
    last.push({ offset: scan.readTo, severity: "damage", code, message: fault.message });
  } else if (scan.unknown) {
    last.push({ offset: 0, severity: "notice", code: "unknown-format", message: "Not a log that jobtrail knows" });
  }
  const refused = fault instanceof LimitExceeded || (fault !== null && scan.known === null);
  const whole = complete && !fault && !problems.damaged;
  return {
    system: scan.known?.system.name ?? null,
    format: scan.known?.format.name ?? null,
    status: refused ? "refused" : scan.unknown ? "unknown" : whole ? "read" : "partial",
    bytesRead: complete && !refused && !scan.unknown ? scan.seenTo : scan.known ? scan.readTo : 0,
    problems: [...problems.kept, ...last],
    problemCount: problems.count + last.length,
  };
}
