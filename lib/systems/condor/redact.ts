import type { Redactor } from "../../core/format.ts";
import { endingOf, SpanCutter } from "../../parse/redactor.ts";

const NAME = String.raw`(?:\w{0,30}Environment|(?:\w{1,30}_)?Env)`;
const TEXT = new RegExp(String.raw`^[ \t]*${NAME}[ \t]*=`, "i");
/** In JSON, and in an ad nested within one line of text. It takes a string up to its closing quote. */
const QUOTED = new RegExp(
  String.raw`((?:^|[[;{,])[ \t]*"?${NAME}"?[ \t]*[=:][ \t]*")[^"\\\r\n]*(?:\\[^\r\n][^"\\\r\n]*)*\\?`,
  "gi",
);
const XML = new RegExp(`<a n="${NAME}">[ \\t]*<[se]>`, "i");

/** Empties the job's environment wherever an event quotes the job's ad, in text, JSON or XML. */
export function condorRedactor(): Redactor {
  const xml = new SpanCutter(XML, /</);
  return {
    breaksAfter: "</c>",
    passes: (lines) => !xml.inside && !/env/i.test(lines),
    line(line) {
      const assignment = xml.inside ? undefined : TEXT.exec(line)?.[0];
      return assignment ? `${assignment} ""${endingOf(line)}` : xml.cut(line).replace(QUOTED, "$1");
    },
  };
}
