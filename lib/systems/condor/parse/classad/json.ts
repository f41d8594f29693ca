import { Ad, Expression } from "./ad.ts";
import { type AdSyntax, closesRecord, type Frame, MAX_NESTING } from "./splitter.ts";

/** Past the closing quote, or at the newline that shows the string to be broken; -1 if the text ends first. */
function stringEnd(text: string, quote: number): number {
  for (let at = quote + 1; at < text.length; at++) {
    const char = text[at];
    if (char === '"') return at + 1;
    if (char === "\n") return at;
    if (char === "\\") at++;
  }
  return -1;
}

/** A record that was cut off shows by a brace where no value can be, or by a string that runs to its line's end. */
function frame(text: string): Frame | null {
  const open = [0];
  let previous = "{";
  for (let at = 1; at < text.length; at++) {
    const char = text[at] ?? "";
    if (char <= " ") continue;
    if (char === '"') {
      const end = stringEnd(text, at);
      if (end === -1) return null;
      if (end === at + 1 || text[end - 1] !== '"')
        return { end: at + Math.max(1, text.slice(at, end).lastIndexOf("{")), whole: false };
      at = end - 1;
    } else if (char === "{" || char === "[") {
      const isValue = previous === ":" || text[open.at(-1) ?? 0] === "[";
      if (!isValue || text[at - 1] === "\n") return { end: at, whole: false };
      if (open.push(at) > MAX_NESTING) return { end: at, whole: false, tooDeep: true };
    } else if (char === "}" || char === "]") {
      const opener = open.pop() ?? 0;
      if (open.length === 0) return { end: at + 1, whole: true };
      if (closesRecord(text, at)) return { end: opener, whole: false };
    }
    previous = char;
  }
  return null;
}

function toAd(object: object): Ad {
  const ad = new Ad();
  for (const [name, value] of Object.entries(object)) {
    if (typeof value === "string" && value.startsWith("/Expr("))
      ad.set(name, new Expression(value.slice("/Expr".length, -1)));
    else ad.set(name, value !== null && typeof value === "object" ? toAd(value) : value);
  }
  return ad;
}

function parse(record: string): Ad | null {
  try {
    return toAd(JSON.parse(record));
  } catch {
    return null;
  }
}

/** Objects one after another. The filler lets through a log that a tool has turned into an array. */
export const JSON_SYNTAX: AdSyntax = { opener: "{", filler: /^(?:[[\],]|\.\.\.)/, frame, parse };
