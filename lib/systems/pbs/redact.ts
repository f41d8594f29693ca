import type { Redactor } from "../../core/format.ts";
import { isAttribute, SECRET, SECRET_KEY, withoutDsvSecrets } from "../../parse/qstat-secrets.ts";
import { endingOf, indentOf, SpanCutter } from "../../parse/redactor.ts";

const TEXT_SECRET = new RegExp(`^[ \\t]*${SECRET} = `);
const JSON_SECRET = new RegExp(`"${SECRET}"[ \\t]*:[ \\t]*`);
const JSON_KEY = /^[ \t]*"[^"]{1,300}"[ \t]*:/;
const JSON_CLOSER = /^[ \t]*\},?\r?\n?$/;

/**
 * A value can hold raw newlines, as shell functions do, and such a line can look like an attribute. So a secret value
 * ends only at a new job, or at a real attribute that this job has not had yet.
 */
function textRedactor(): Redactor {
  const seen = new Set<string>();
  let dropping = false;
  return {
    line(line) {
      const secret = TEXT_SECRET.exec(line)?.[0];
      const key = /^ {4}([\w.-]{1,200}) = /.exec(line)?.[1];
      if (secret) {
        dropping = true;
        return secret + endingOf(line);
      }
      if (line.startsWith("Job Id:")) {
        seen.clear();
        dropping = false;
      } else if (key !== undefined && !seen.has(key) && (!dropping || isAttribute(key))) {
        seen.add(key);
        dropping = false;
      }
      return dropping && line.trim() !== "" ? "" : line;
    },
  };
}

function withoutSecrets(json: string): string {
  return JSON.stringify(JSON.parse(json), (key, value) => (SECRET_KEY.test(key) ? "" : value));
}

/**
 * PBS Pro's JSON is often invalid, so it is cut by indentation. A shell function may hold a line that looks like the
 * closing brace, so only the braces just before the next key are believed.
 */
function jsonRedactor(): Redactor {
  let secret: { indent: number; key: string; ending: string } | null = null;
  let closers: string[] = [];

  function close(): string {
    if (!secret) return "";
    const { indent, key, ending } = secret;
    const outer = closers.filter((closer) => indentOf(closer) < indent);
    [secret, closers] = [null, []];
    return `${key}""${outer.length > 0 ? "" : ","}${ending}${outer.join("")}`;
  }

  return {
    line(line) {
      if (secret && !(JSON_KEY.test(line) && indentOf(line) <= secret.indent)) {
        if (JSON_CLOSER.test(line)) closers.push(line);
        else if (line.trim() !== "") closers = [];
        return "";
      }
      const closed = close();
      const match = JSON_SECRET.exec(line);
      if (!match) return closed + line;
      const key = line.slice(0, match.index + match[0].length);
      if (match.index === indentOf(line)) {
        secret = { indent: match.index, key, ending: endingOf(line) };
        return closed;
      }
      // All on one line, as jq -c prints it. If that is not valid, the rest of the line has to go.
      try {
        return closed + withoutSecrets(line) + endingOf(line);
      } catch {
        return `${closed}${key}""${endingOf(line)}`;
      }
    },
    end: close,
  };
}

/** Empties each job's variables and submit arguments in the output of `qstat -f`, in any of its syntaxes. */
export function qstatRedactor(): Redactor {
  const [text, json] = [textRedactor(), jsonRedactor()];
  const xml = new SpanCutter(new RegExp(`<${SECRET}>`), new RegExp(`</${SECRET}>`));
  return {
    breaksAfter: "</Job>",
    line: (line) => json.line(xml.cut(text.line(withoutDsvSecrets(line)))),
    end: json.end,
  };
}
