import type { Redactor } from "../../../core/format.ts";
import { endingOf } from "../../../parse/redactor.ts";

/** One that was commented out is as secret as any. */
const ENVIRONMENT = /^[ \t#]*(?:\+|MY\.)?(?:remote_)?(?:environment|env)[ \t]*(@?)=/i;
const DAG_ENVIRONMENT = /^[ \t]*ENV[ \t]+SET\b/i;
const RSL = /^[ \t]*\+?\w{0,20}rsl[ \t]*=/i;
const RSL_ENVIRONMENT = /\( {0,9}environment {0,9}=/gi;
/** The one entry that is kept: a sub-workflow is found by it. */
const DAGMAN_LOG = /_CONDOR_DAGMAN_LOG=(?:'[^']*'|[^;\s'"]*)/;

/** Takes `(environment=(A b)(C d))` out of a Globus resource specification. */
function withoutRslEnvironment(rsl: string): string {
  let [kept, end] = ["", 0];
  for (const { index } of rsl.matchAll(RSL_ENVIRONMENT)) {
    if (index < end) continue;
    kept += rsl.slice(end, index);
    let [depth, quoted] = [1, false];
    for (end = index + 1; depth > 0 && end < rsl.length; end++) {
      if (rsl[end] === '"') quoted = !quoted;
      else if (!quoted) depth += rsl[end] === "(" ? 1 : rsl[end] === ")" ? -1 : 0;
    }
  }
  return kept + rsl.slice(end);
}

/** Empties the environment in a submit file, and in a DAG file, which may hold submit descriptions. */
export function submitRedactor(): Redactor {
  /** The lines so far of a statement that goes on after a backslash. */
  let lines: string[] = [];
  /** The line that will close an `environment @=tag` block. */
  let closing: string | null = null;

  function statement(): string {
    const original = lines.join("");
    const joined = lines.map((line, index) => (index > 0 ? line.trimStart() : line).trimEnd().replace(/\\$/, ""));
    const [text, ending] = [joined.join(""), endingOf(original)];
    lines = [];
    if (DAG_ENVIRONMENT.test(text)) return ending;
    const [key, isBlock] = ENVIRONMENT.exec(text) ?? [];
    if (key === undefined) {
      const rsl = RSL.test(text) ? withoutRslEnvironment(text) : text;
      return rsl === text ? original : rsl + ending;
    }
    const value = text.slice(key.length).trim();
    if (!isBlock) return `${key} "${DAGMAN_LOG.exec(value)?.[0] ?? ""}"${ending}`;
    closing = `@${value}`;
    return original;
  }

  return {
    line(line) {
      if (closing !== null && line.trim() !== closing) return "";
      closing = null;
      // A backslash at the end of a comment must not hide the statement below it.
      if (lines.length === 0 && /^[ \t]*#/.test(line) && !ENVIRONMENT.test(line)) return line;
      lines.push(line);
      return line.trimEnd().endsWith("\\") ? "" : statement();
    },
    end: () => (lines.length > 0 ? statement() : ""),
  };
}
