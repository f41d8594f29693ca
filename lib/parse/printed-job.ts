import type { Redactor } from "../core/format.ts";
import { isAttribute, SECRET, withoutDsvSecrets } from "./qstat-secrets.ts";
import { endingOf, indentOf, SpanCutter } from "./redactor.ts";

const SIGN = new RegExp(`Job Id:|${SECRET}|Env(?:ironment)? = `);
const TEXT_SECRET = new RegExp(`(?:^|<data>)[ \\t]*${SECRET} = `);
const TEXT_KEY = /^[ \t]*([\w.-]{1,200}) = /;
const QUOTE = '(?:"|&quot;)';
const JSON_SECRET = new RegExp(String.raw`^[ \t]*${QUOTE}Variable_List${QUOTE}:\s*\{\s*$`);
const JSON_KEY = new RegExp(String.raw`^[ \t]*${QUOTE}[\w.]{1,200}${QUOTE}:`);

/** As in a saved listing, a secret ends only at a real attribute that the job has not had yet, or with the job. */
function textRedactor(end: RegExp) {
  let seen: Set<string> | null = null;
  let dropping = false;
  return {
    isIdle: () => seen === null && !dropping,
    line(line: string): string {
      const secret = TEXT_SECRET.exec(line);
      const start = secret ? secret.index + secret[0].length : 0;
      const key = TEXT_KEY.exec(line)?.[1];
      if (secret) dropping = true;
      else if (line.includes("Job Id:")) [seen, dropping] = [new Set(), false];
      else if (line.trim() === "") [seen, dropping] = [null, false];
      else if (key !== undefined && isAttribute(key) && !seen?.has(key)) {
        seen?.add(key);
        dropping = false;
      }
      if (!dropping) return line;
      const rest = line.slice(start);
      const at = rest.search(end);
      if (at === -1) return secret ? line.slice(0, start) + endingOf(line) : "";
      [seen, dropping] = [null, false];
      return line.slice(0, start) + rest.slice(at);
    },
  };
}

/** A shell function may hold a line like the list's closing brace, so it ends at the job's next key or own brace. */
function jsonRedactor(end: RegExp) {
  let indent: number | null = null;
  return {
    isIdle: () => indent === null,
    line(line: string): string {
      if (indent === null) {
        if (JSON_SECRET.test(line)) indent = indentOf(line);
        return line;
      }
      const depth = indentOf(line) - indent;
      // OpenPBS indents with tabs.
      const level = /^ *\t/.test(line) ? 1 : 4;
      const isAfter = depth === 0 ? JSON_KEY.test(line) : depth === -level && line.trim().startsWith("}");
      const at = isAfter ? 0 : line.search(end);
      if (at === -1) return "";
      indent = null;
      return line.slice(at);
    },
  };
}

/**
 * Empties the environment in a `qstat -f` or a job ad that a job, or its site's prologue, printed. It may be indented
 * or escaped within an invocation record, and cut short: nothing from a match of `end` on is dropped.
 */
export function printedJobRedactor(end: RegExp): Required<Pick<Redactor, "line" | "passes">> {
  const [text, json] = [textRedactor(end), jsonRedactor(end)];
  const span = (open: string, close: string) => new SpanCutter(new RegExp(open), new RegExp(`${close}|${end.source}`));
  const xml = span(`(?:<|&lt;)${SECRET}(?:>|&gt;)`, `(?:<|&lt;)/${SECRET}`);
  const oneLine = span(String.raw`${QUOTE}Submit_arguments${QUOTE}:|\bEnv(?:ironment)? = ${QUOTE}`, String.raw`\r?\n`);
  return {
    passes: (lines) => text.isIdle() && json.isIdle() && !xml.inside && !oneLine.inside && !SIGN.test(lines),
    line(line) {
      // The line break went with a value that was cut short, and the record's next key needs it.
      const lineBreak = xml.inside && line.search(end) === 0 ? "\n" : "";
      return lineBreak + oneLine.cut(xml.cut(json.line(text.line(withoutDsvSecrets(line)))));
    },
  };
}
