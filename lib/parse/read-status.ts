import { type FileRecord, PROBLEMS_KEPT, type Problem } from "../core/file-record.ts";
import { type Fault, LimitExceeded } from "./faults.ts";
import type { Scan } from "./scan.ts";
import { hideSecrets } from "./secrets.ts";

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
  problems.kept.push({ ...problem, message: hideSecrets(problem.message).slice(0, MESSAGE_CHARACTERS) });
}

export type ReadStatus = Pick<FileRecord, "system" | "format" | "status" | "bytesRead" | "problems" | "problemCount">;

/** What became of a file. `complete` says that the scan reached its end and left no half-written record. */
export function readStatus(scan: Scan, problems: Problems, complete: boolean, fault: Fault | null): ReadStatus {
  const last: Problem[] = [];
  if (fault) {
    last.push({ offset: scan.readTo, severity: "damage", code: fault.code, message: fault.message });
  } else if (scan.unknown) {
    last.push({ offset: 0, severity: "notice", code: "unknown-format", message: "Not a log that jobtrail knows" });
  } else if (complete && scan.tookNothing && !problems.damaged) {
    const message = `Looks like ${scan.known?.format.name}, but nothing in it could be read`;
    last.push({ offset: 0, severity: "damage", code: "nothing-read", message });
  }
  const refused = fault instanceof LimitExceeded || (fault !== null && scan.known === null);
  const whole = complete && last.length === 0 && !problems.damaged;
  return {
    system: scan.known?.system.name ?? null,
    format: scan.known?.format.name ?? null,
    status: refused ? "refused" : scan.unknown ? "unknown" : whole ? "read" : "partial",
    bytesRead: complete && !refused && !scan.unknown ? scan.seenTo : scan.known ? scan.readTo : 0,
    problems: scan.unknown ? last : [...problems.kept, ...last],
    problemCount: (scan.unknown ? 0 : problems.count) + last.length,
  };
}
