import type { Redactor } from "../../core/format.ts";
import { endingOf } from "../../parse/redactor.ts";
import { hideIdentity } from "./advice/quote.ts";
import { FAILED_QUERY_STARTS, INVALID_DIRECTORY } from "./parse/failed-query.ts";
import { requestSetting } from "./parse/request.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with ESC
const COLOUR = /\u001b\[[\d;]*m/g;
const RECORD_START = /^(DEBUG|INFO|WARNING|ERROR|CRITICAL)( \d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.,]?\d{0,6}(?: UTC)?:\s*)/;
/** Kept of DEBUG records, with a few settings of the task. It tells one command's messages from the next one's. */
const COMMAND_START = /^Executing command: '\w{1,40}'$/;

/** Parts of a status report that the client logs as errors. */
const REPORT_PART =
  /^(Failure message from server:|Warning:|Hold reason:|Status on the |Task bootstrapped|The task failed to bootstrap|Waiting for the Grid scheduler)/;
const TELLING_STARTS = [...FAILED_QUERY_STARTS.map(([start]) => start), "Unhandled Exception"];
const TELLING_PHRASES = [
  "Files are purged from Grid scheduler",
  "Cannot retrieve the status_cache",
  "not found or corrupted",
  "Format error in status_cache",
];
const REMOVED = "[removed]";

/** The stock phrase that says what kind of error a line is about, if it has one. */
function gistOf(text: string): string | undefined {
  if (text.endsWith(`${INVALID_DIRECTORY}.`)) return `${REMOVED} ${INVALID_DIRECTORY}.`;
  const phrases = [
    ...TELLING_STARTS.filter((start) => text.startsWith(start)),
    ...TELLING_PHRASES.filter((phrase) => text.includes(phrase)),
  ];
  return phrases.length > 0 ? `${phrases.join(" ")} ${REMOVED}` : undefined;
}

/** Hiding runs to the end of a line, which would break the one long line of per-job details. */
function hiddenWithinJson(text: string): string | null {
  try {
    const hide = (_key: string, value: unknown) =>
      typeof value === "string" ? value.split("\n").map(hideIdentity).join("\n") : value;
    return text.startsWith('{"') ? JSON.stringify(JSON.parse(text), hide) : null;
  } catch {
    return null;
  }
}

/**
 * For `crab.log` and for saved output. Any error may quote a request with its cookies, certificate subject or signed
 * link, so errors are cut down to their stock phrase. What stays has them hidden, as the parser would hide them.
 */
export function crabRedactor({ grows }: { grows: boolean }): Redactor {
  let record: "debug" | "error" | "kept" = "kept";
  return {
    line(line) {
      const ending = endingOf(line);
      // Half a line does not show what it will be, and the client is about to write the rest.
      if (grows && ending === "") return "";
      const clean = line.replace(COLOUR, "").trimEnd();
      const [prefix = "", level, stamp] = RECORD_START.exec(clean) ?? [];
      const text = clean.slice(prefix.length);
      if (level) {
        const isError = (level === "ERROR" || level === "CRITICAL") && !REPORT_PART.test(text);
        record = level === "DEBUG" ? "debug" : isError ? "error" : "kept";
      }
      if (record === "debug" && !level && requestSetting(text)) return text + ending;
      if (record === "debug") return level && COMMAND_START.test(text) ? `INFO${stamp}${text}${ending}` : "";
      if (record === "error") {
        const gist = gistOf(text) ?? (level && REMOVED);
        return gist ? prefix + gist + ending : "";
      }
      const hidden = hideIdentity(text);
      return hidden === text ? line : prefix + (hiddenWithinJson(text) ?? hidden) + ending;
    },
  };
}
