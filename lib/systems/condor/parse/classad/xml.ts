import { decodeText } from "../../../../parse/text.ts";
import { unescapeXml } from "../../../../util/xml-text.ts";
import { Ad, Expression } from "./ad.ts";
import { type AdSyntax, closesRecord, type Frame, MAX_NESTING } from "./splitter.ts";

/** A record that was cut off shows by a `<c>` that starts a line, or that is the value of no attribute or list. */
function frame(text: string): Frame | null {
  const tags = /<(\/?)([cl])>/g;
  const open: number[] = [];
  let lists = 0;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    const { index, 1: isClosing, 2: name } = tag;
    if (name === "l") {
      lists += isClosing ? -1 : 1;
    } else if (isClosing) {
      const opener = open.pop() ?? 0;
      if (open.length === 0) return { end: tags.lastIndex, whole: true };
      if (closesRecord(text, index)) return { end: opener, whole: false };
    } else if (open.push(index) > 1) {
      const isValue = lists > 0 || /"\s*>\s*$/.test(text.slice(Math.max(0, index - 80), index));
      if (!isValue || text[index - 1] === "\n") return { end: index, whole: false };
      if (open.length > MAX_NESTING) return { end: index, whole: false, tooDeep: true };
    }
  }
  return null;
}

const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Besides entities, HTCondor writes C's escapes into XML strings, and UTF-8 as octal bytes. */
function withoutEscapes(text: string): string {
  return text.replace(/\\([\\abfnrtv])|(?:\\[0-3][0-7]{2})+/g, (escaped, char?: string) => {
    if (char) return CONTROLS[char] ?? char;
    const bytes = escaped.split("\\").slice(1);
    return decodeText(Buffer.from(bytes.map((octal) => Number.parseInt(octal, 8))));
  });
}

/** ClassAd XML is a handful of tags with no mixed content, which one pass over the tags reads. */
function parse(record: string): Ad | null {
  const tags = /<(\/?[a-z]{1,2})\b(?:\s+[nv]="([^"<]*)")?[^<>]{0,8}>([^<]*)/g;
  const open: Ad[] = [];
  /** The attribute that the next value belongs to. What lists hold belongs to none. */
  let name: string | undefined;
  for (let match = tags.exec(record); match; match = tags.exec(record)) {
    const [, tag, attribute, text = ""] = match;
    const ad = open.at(-1);
    let value: unknown;
    if (tag === "c") {
      const nested = new Ad();
      open.push(nested);
      value = nested;
    } else if (tag === "/c") {
      open.pop();
      if (open.length === 0) return ad ?? null;
    } else if (tag === "s") {
      value = withoutEscapes(unescapeXml(text));
    } else if (tag === "e" || tag === "un") {
      value = new Expression(unescapeXml(text));
    } else if (tag === "i" || tag === "r") {
      value = Number.parseFloat(text);
    } else if (tag === "b") {
      value = attribute === "t";
    }
    if (name !== undefined && value !== undefined) ad?.set(name, value);
    name = tag === "a" ? attribute : undefined;
  }
  return null;
}

/** A series of `<c>` with no root. The filler lets through the prolog that some releases write. */
export const XML_SYNTAX: AdSyntax = {
  opener: "<c>",
  filler: /^(?:<(?:\?xml|!DOCTYPE|\/?classads)[^<>\n]*>|\.\.\.)/,
  frame,
  parse,
};
