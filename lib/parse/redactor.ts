import type { Format, Redactor } from "../core/format.ts";
import type { Chunks } from "./decode.ts";
import { LimitExceeded } from "./faults.ts";
import { secretHider } from "./secrets.ts";
import { withoutByteOrderMark } from "./text.ts";

const MB = 1024 * 1024;
const MAX_LINE_BYTES = 16 * MB;

export function endingOf(line: string): string {
  return line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
}

export function indentOf(line: string): number {
  return /^[ \t]*/.exec(line)?.[0].length ?? 0;
}

/** Drops what lies between a match of `open` and the next match of `close`, over any number of lines. */
export class SpanCutter {
  inside = false;

  constructor(
    private readonly open: RegExp,
    private readonly close: RegExp,
  ) {}

  cut(text: string): string {
    let kept = "";
    for (let rest = text; ; this.inside = !this.inside) {
      const match = (this.inside ? this.close : this.open).exec(rest);
      if (!match) return this.inside ? kept : kept + rest;
      const end = this.inside ? match.index : match.index + match[0].length;
      if (!this.inside) kept += rest.slice(0, end);
      rest = rest.slice(end);
    }
  }
}

function redactLines(bytes: Buffer, redactor: Redactor, isStart: boolean): string {
  const text = bytes.toString("latin1");
  if (redactor.passes?.(text)) return text;
  let kept = isStart ? text.slice(0, bytes.length - withoutByteOrderMark(bytes).length) : "";
  for (let start = kept.length; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    kept += redactor.line(text.slice(start, end));
    start = end;
  }
  return kept;
}

function endOfLast(bytes: Buffer, mark: string | undefined): number {
  const at = mark === undefined ? -1 : bytes.lastIndexOf(mark);
  return at === -1 ? 0 : at + (mark?.length ?? 0);
}

const NO_RULES: Redactor = { line: (line) => line, passes: () => true, breaksAfter: "," };

/** A file less what its format's own rules take out, and with the secrets hidden that any text may quote. */
export async function* redacted(chunks: Chunks, { redact, whole }: Format): Chunks {
  const redactor = redact === "no-secrets" ? NO_RULES : redact();
  const hide = secretHider(!whole);
  let held = Buffer.alloc(0);
  let isStart = true;
  for await (const chunk of chunks) {
    held = Buffer.concat([held, chunk]);
    const end = endOfLast(held, "\n") || (held.length > MB ? endOfLast(held, redactor.breaksAfter) : 0);
    if (end > 0) {
      yield Buffer.from(hide(redactLines(held.subarray(0, end), redactor, isStart), false), "latin1");
      [held, isStart] = [held.subarray(end), false];
    }
    if (held.length > MAX_LINE_BYTES) {
      throw new LimitExceeded("too-large", `has a line longer than the limit of ${MAX_LINE_BYTES / MB} MB`);
    }
  }
  const last = redactLines(held, redactor, isStart) + (redactor.end?.() ?? "");
  yield Buffer.from(hide(last, true), "latin1");
}
