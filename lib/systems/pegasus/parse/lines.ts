import type { Reader, Sink } from "../../../core/format.ts";
import { decodeText } from "../../../parse/text.ts";
import type { Json } from "../../../util/json.ts";
import { utcTime } from "../../../util/wording.ts";

/** Only this much of a line is looked at. Nothing that is read from one comes near it; a `PARENT` line may pass it. */
export const LINE_BYTES = 64 * 1024;

/** A node's name becomes part of a table's key, which is bounded. */
export const NODE_NAME_LENGTH = 400;

const NEWLINE = 0x0a;

interface LineFormat<State extends Json> {
  /** Changed in place by `line`. */
  state: State;
  /** `text` has no line ending. */
  line(text: string, offset: number): void;
  /** A file that people write may lack its last newline. In a log, such a line is half written. */
  readsUnendedLine: boolean;
}

type Saved<State> = { state: State; skipping: boolean } | null;

export function lineReader<State extends Json>(
  sink: Sink,
  saved: Json,
  open: (state?: State) => LineFormat<State>,
): Reader {
  const previous = structuredClone(saved) as Saved<State>;
  const format = open(previous?.state);
  let skipping = previous?.skipping ?? false;
  const take = (bytes: Buffer, start: number, end: number, offset: number) => {
    if (!skipping) format.line(decodeText(bytes, start, Math.min(end, start + LINE_BYTES)).trimEnd(), offset + start);
  };
  return {
    read(bytes, offset) {
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
        take(bytes, start, end, offset);
        [start, skipping] = [end + 1, false];
      }
      if (!skipping && bytes.length - start < LINE_BYTES) return start;
      take(bytes, start, bytes.length, offset);
      skipping = true;
      return bytes.length;
    },
    save: () => structuredClone({ state: format.state, skipping }),
    finish(rest, offset) {
      const text = rest.toString().trimEnd();
      if (text === "") return true;
      if (text.includes("\r")) {
        const message = "Its lines end in a carriage return alone: save it with Unix or Windows line endings";
        sink.problem({ offset, severity: "damage", code: "line-endings", message });
        return false;
      }
      if (!format.readsUnendedLine) {
        const message = "The last line has no newline yet, so it may be half written and was not read";
        sink.problem({ offset, severity: "notice", code: "unfinished-line", message });
        return false;
      }
      // On a copy of the state, as the line is read again if it grows.
      open(structuredClone(format.state)).line(text, offset);
      return true;
    },
  };
}

/** A reader for a format that is read whole. */
export function wholeReader(read: (bytes: Buffer) => void): Reader {
  return {
    read: () => 0,
    save: () => null,
    finish(bytes) {
      read(bytes);
      return true;
    },
  };
}

/** Where a pattern first matches in a file's head, for `claim`. */
export function signAt(head: Buffer, sign: RegExp): number | null {
  return sign.exec(head.toString("latin1"))?.index ?? null;
}

export function reportImplausibleTime(sink: Sink, offset: number, time: number): void {
  const message = `A line is dated ${utcTime(time)}, which cannot be true, so it was given the time of the line before`;
  sink.problem({ offset, severity: "notice", code: "implausible-time", message, caveat: "implausible-time" });
}
