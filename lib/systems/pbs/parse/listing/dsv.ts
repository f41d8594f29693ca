import { dsvFields } from "../../../../parse/qstat-secrets.ts";
import { linesOf } from "../text.ts";
import { endsLine, type Listing, newEntry, type OnEntry, type Span, setAttribute } from "./listing.ts";

/** A line of `-F dsv`: its lead, the job's or node's name, and the delimiter, which `-D` chooses. */
export const DSV_START = /^(Job Id: ?|Name=|vnode=)([\w.[\]@-]{1,300})([^\w\r\n.[\]@-])(?=[A-Za-z_][\w.]{0,100}=)/m;

/** `qstat -f -F dsv` and `pbsnodes -a -F dsv`: one line an entry. */
export function readDsv({ bytes }: Span, onEntry: OnEntry): Listing {
  let complete = endsLine(bytes);
  // From the top, as the first entry may be the damaged one.
  for (const [line, offset] of linesOf(bytes)) {
    const [start, , name = "", delimiter = ""] = DSV_START.exec(line) ?? [];
    if (start === undefined) {
      complete &&= !line.includes("state=");
      continue;
    }
    const entry = newEntry(name, offset);
    for (const field of dsvFields(line.slice(start.length), delimiter)) {
      const equals = field.indexOf("=");
      if (equals > 0)
        setAttribute(entry, field.slice(0, equals), field.slice(equals + 1).replaceAll(`\\${delimiter}`, delimiter));
    }
    onEntry(entry);
  }
  return { complete };
}
