import { readBody } from "./body.ts";
import { DOT, lineEnd, lineStart } from "./cursor.ts";
import { looksLikeHeader, readHeader, readId, readRepeatedHeader } from "./header.ts";
import { INPUT } from "./layout.ts";
import { byteAt, findLines, type Int, onEvent, onStrayLine, onUnfinishedEvent, wordAt } from "./platform.ts";

// Three bytes each, lowest first.
const THREE_DOTS = 0x2e2e2e;
const BYTE_ORDER_MARK = 0xbfbbef;
const THREE_BYTES = 0xffffff;

/** Files that were joined with `cat` can hold a byte-order mark above any event. */
function afterMark(at: Int): Int {
  return (wordAt(at) & THREE_BYTES) === BYTE_ORDER_MARK ? at + 3 : at;
}

/** The `...` that ends the event at `header`, or a header that comes before it, or `count` if neither has come. */
function closingLine(header: Int, count: Int): Int {
  for (let line = header + 1; line < count; line++) {
    const at = lineStart(line);
    if ((wordAt(at) & THREE_BYTES) === THREE_DOTS && lineEnd(line) === at + 3) return line;
    if (!looksLikeHeader(at)) continue;
    if (readId(at) !== 0) return line;
    // That attempt has overwritten the event's own id.
    readId(afterMark(lineStart(header)));
  }
  return count;
}

/** Reports the whole events and the stray lines that the input begins with, and returns their length. */
export function scan(length: Int): Int {
  const count = findLines(INPUT, INPUT + length);
  let line = 0;
  // The last whole event, and the length of its header up to the wording; 0 once the fields describe another.
  let previous = 0;
  let previousLength = 0;
  while (line < count) {
    const start = afterMark(lineStart(line));
    const wording = readRepeatedHeader(start, previous, previousLength) ? start + previousLength : readHeader(start);
    previousLength = 0;
    if (wording === 0) {
      if (lineEnd(line) > start) onStrayLine(start);
      line++;
      continue;
    }
    const closing = closingLine(line, count);
    if (closing === count) break;
    if (byteAt(lineStart(closing)) === DOT) {
      readBody(line, closing, wording);
      onEvent(start, lineStart(closing));
      previous = start;
      previousLength = wording - start;
      line = closing + 1;
    } else {
      onUnfinishedEvent(start);
      line = closing;
    }
  }
  return lineStart(line) - INPUT;
}
