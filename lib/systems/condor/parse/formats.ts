import type { FileContext, Format, Reader, Sink } from "../../../core/format.ts";
import type { Json } from "../../../util/json.ts";
import { condorRedactor } from "../redact.ts";
import { eventReader } from "./classad/event-reader.ts";
import { JSON_SYNTAX } from "./classad/json.ts";
import { XML_SYNTAX } from "./classad/xml.ts";
import { MAX_RECORD_BYTES } from "./damage.ts";
import { globalLogPath } from "./lasting-paths.ts";
import { TextReader } from "./text/reader.ts";

type Open = (format: Format, file: FileContext, sink: Sink, saved: Json) => Reader;

/** Enough for the first event of a log that begins with one, which spares decoding the whole head. */
const FIRST_LOOK_BYTES = 2048;

function condorFormat(name: string, sign: RegExp, open: Open): Format {
  const format: Format = {
    name,
    claim(head) {
      const first = sign.exec(head.toString("latin1", 0, FIRST_LOOK_BYTES));
      return (first ?? sign.exec(head.toString("latin1")))?.index ?? null;
    },
    whole: false,
    // The year of an MM/DD date is fixed when it is first read.
    datedByFile: false,
    redact: condorRedactor,
    // The readers skip a longer record themselves, so a file is never refused for one.
    maxHeldBytes: 2 * MAX_RECORD_BYTES,
    lastingPath: globalLogPath,
    open: (...args) => open(format, ...args),
  };
  return format;
}

export const CONDOR_FORMATS: readonly Format[] = [
  condorFormat(
    "condor-text",
    /(?<=^|[\n\0])\d{3} \(-?\d{1,13}\.-?\d{1,13}\.-?\d{1,13}\) (?:\d\d\/|\d{4}-\d\d-)\d\d[ T]\d\d:\d\d:\d\d/,
    (...args) => new TextReader(...args),
  ),
  condorFormat("condor-xml", /<a n="EventTypeNumber">\s{0,80}<i>/i, (...args) => eventReader(XML_SYNTAX, ...args)),
  condorFormat("condor-json", /"EventTypeNumber" ?: ?\d/i, (...args) => eventReader(JSON_SYNTAX, ...args)),
];
