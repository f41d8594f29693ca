import { decodeText } from "../../../../parse/text.ts";
import { unescapeXml } from "../../../../util/xml-text.ts";
import { MAX_VALUE_BYTES } from "../text.ts";
import { type Listing, newEntry, type OnEntry, type Span, setAttribute, UNREAD_ATTRIBUTE } from "./listing.ts";

/** Goes from each opening tag straight to its closing one, so a stray `<` or `&` in a value does no harm. */
function* childrenOf(text: string): Generator<[name: string, content: string]> {
  const opening = /<([A-Za-z_][\w.-]{0,200})>/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const [tag, name = ""] = match;
    const end = text.indexOf(`</${name}>`, opening.lastIndex);
    if (end === -1) return;
    yield [name, text.slice(opening.lastIndex, end)];
    opening.lastIndex = end + tag.length;
  }
}

/**
 * Torque's `qstat -x` and `pbsnodes -x`: elements two deep, with no attributes, mostly on one line.
 * An XML library would hold the whole queue at once and give nothing for a listing that is cut short.
 */
export function readXml({ bytes, from }: Span, element: "Job" | "Node", onEntry: OnEntry): Listing {
  const [opening, closing] = [`<${element}>`, `</${element}>`];
  let end = from;
  for (let start = bytes.indexOf(opening, from); start !== -1; start = bytes.indexOf(opening, end)) {
    end = bytes.indexOf(closing, start);
    if (end === -1) return { complete: false };
    const entry = newEntry("", start);
    const content = decodeText(bytes, start + opening.length, Math.min(end, start + 4 * MAX_VALUE_BYTES));
    for (const [name, inner] of childrenOf(content)) {
      if (name === UNREAD_ATTRIBUTE) continue;
      if (!inner.trimStart().startsWith("<")) setAttribute(entry, name, unescapeXml(inner));
      else for (const [key, value] of childrenOf(inner)) setAttribute(entry, `${name}.${key}`, unescapeXml(value));
    }
    entry.name = entry.attributes.get(element === "Job" ? "Job_Id" : "name") ?? "";
    onEntry(entry);
  }
  return { complete: bytes.includes("</Data>", end) || bytes.includes("<Data/>", end) };
}
