import type { Redactor } from "../../../core/format.ts";
import { printedJobRedactor } from "../../../parse/printed-job.ts";
import { SpanCutter } from "../../../parse/redactor.ts";

/** A record may be cut off in its environment, and the next one must not be lost with it. */
const NEXT_RECORD = String.raw`<invocation\s|- invocation:|\[(?:cluster|seqexec)-(?:summary|task) `;
const XML_END = new RegExp(`</environment>|</invocation>|${NEXT_RECORD}`);
const YAML_END = new RegExp(String.raw`^ {2}[a-z_]+:|^(?:- |<\?xml|-{1,80} ?pegasus-multipart)|${NEXT_RECORD}`);

/** Where what a job printed ends. In YAML it is indented by eight, and the keys around it by less. */
const PRINTED_END = new RegExp(String.raw`</data>|^ {4}(?: {2})?[\w.]+:(?:\s|$)|${YAML_END.source}`);

/** Empties the environment of each invocation record, and any private key or job record that a job printed. */
export function jobOutputRedactor(): Redactor {
  const printed = printedJobRedactor(PRINTED_END);
  const cutters = [
    new SpanCutter(/<environment>/, XML_END),
    new SpanCutter(/^ {2}environment:[ \t]*\r?\n/, YAML_END),
    new SpanCutter(/-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/, new RegExp(`-----END |</data>|${YAML_END.source}`)),
  ];
  return {
    breaksAfter: ">",
    passes: (lines) =>
      !cutters.some(({ inside }) => inside) && !/environment|PRIVATE KEY/.test(lines) && printed.passes(lines),
    line: (line) => cutters.reduce((rest, cutter) => cutter.cut(rest), printed.line(line)),
  };
}
