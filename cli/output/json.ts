import { unicodeEscape } from "../../lib/util/printable.ts";

/** What JSON.stringify leaves as it is, though a terminal may obey it. */
const UNESCAPED_CONTROLS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Collections this long get one line for each entry; no answer is ever held as one string, which has a size limit. */
const LONG_COLLECTION = 50;
const LINE_CHARACTERS = 100;

export function jsonLine(value: unknown): string {
  return (JSON.stringify(value) ?? "null").replace(UNESCAPED_CONTROLS, unicodeEscape);
}

function isCollection(value: unknown): value is object {
  return typeof value === "object" && value !== null && !("toJSON" in value);
}

function* pieces(value: unknown, indent: string): Generator<string> {
  if (!isCollection(value)) return yield jsonLine(value);
  const isList = Array.isArray(value);
  const entries: [string, unknown][] = Object.entries(value).filter(([, entry]) => isList || entry !== undefined);
  const isLong = entries.length >= LONG_COLLECTION;
  if (!isLong && !entries.some(([, entry]) => isCollection(entry))) {
    const line = jsonLine(value);
    if (line.length <= LINE_CHARACTERS) return yield line;
  }
  let separator = isList ? "[" : "{";
  for (const [key, entry] of entries) {
    yield `${separator}\n${indent}  ${isList ? "" : `${jsonLine(key)}: `}`;
    if (isLong) yield jsonLine(entry);
    else yield* pieces(entry, `${indent}  `);
    separator = ",";
  }
  yield `\n${indent}${isList ? "]" : "}"}`;
}

export function* jsonText(value: unknown): Generator<string> {
  yield* pieces(value, "");
  yield "\n";
}
