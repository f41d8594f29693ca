import { decodeText } from "../../../../parse/text.ts";
import { Ad, Expression } from "../classad/ad.ts";
import { type DamageLog, MAX_RECORD_BYTES } from "../damage.ts";
import { withoutNuls } from "../text/nuls.ts";
import { ALLOWED_ATTRIBUTES } from "./attributes.ts";

/** Bounds the string that is made of a large read. */
const WINDOW_BYTES = 2 * MAX_RECORD_BYTES;

/** A banner, with its first word, or a blank line. */
const AD_END = /\n(?:(\*\*\*)(?: (\w+))?[^\n]*|[ \t\r]*)\n/g;
/** An attribute that is read, or the start of a line that is neither an attribute nor a heading of `condor_q`. */
const LINE = new RegExp(
  String.raw`\n[ \t]*(?:(${ALLOWED_ATTRIBUTES.join("|")})[ \t]*=[ \t]*(.*)|(?![\w.]+[ \t]*=|'|-- |All queues are empty)\S)`,
  "gi",
);
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d+)?$/i;
const ENDS_IN_WHOLE_VALUE = /= (?:".*"|true|false)\s*$/i;

/** `\"` is a quote unless it ends the line, and any other backslash is itself. */
function valueOfText(text: string): unknown {
  if (NUMBER.test(text)) return Number(text);
  // Going by way of bytes also makes a copy, where a slice would keep the whole window alive.
  if (/^"(?:[^"]|(?<=\\)")*"$/.test(text))
    return decodeText(Buffer.from(text.slice(1, -1), "latin1")).replaceAll('\\"', '"');
  return /^(?:true|false)$/i.test(text) ? text.length === 4 : new Expression(text);
}

/** Finds the ads in `Name = value` lines, as history files and `-long` have them. It keeps only allowed attributes. */
export class LongFormSplitter {
  constructor(
    private readonly damage: DamageLog,
    private readonly onAd: (ad: Ad, offset: number) => void,
    /** In such a file, an ad without its banner is still being written. */
    public hasBanners: boolean,
  ) {}

  read(bytes: Buffer, offset: number): number {
    for (let at = 0; ; ) {
      const length = this.readWindow(bytes.subarray(at, at + WINDOW_BYTES), offset + at);
      if (at + WINDOW_BYTES >= bytes.length) return at + length;
      at += length;
    }
  }

  finish(rest: Buffer, offset: number): boolean {
    const text = rest.toString("latin1");
    if (this.damage.skipping || text.trim() === "") return true;
    const lastLine = text.slice(text.lastIndexOf("\n") + 1);
    const endsListing = lastLine === "" || ENDS_IN_WHOLE_VALUE.test(lastLine) || lastLine.startsWith("All queues");
    if (!lastLine.startsWith("***") && (this.hasBanners || !endsListing)) return false;
    this.read(Buffer.concat([rest, Buffer.from("\n\n")]), offset);
    return true;
  }

  private readWindow(bytes: Buffer, offset: number): number {
    // With a newline in front, each line is found by the newline before it, at the position of its own first byte.
    const text = (this.damage.skipping ? " " : "\n") + bytes.toString("latin1");
    let at = 0;
    for (;;) {
      AD_END.lastIndex = at;
      const end = AD_END.exec(text);
      const next = end ? end.index + end[0].length - 1 : bytes.length + 1;
      if (next - at > MAX_RECORD_BYTES && !this.damage.skipping) this.damage.skipOversized(offset + at);
      if (!end) {
        // What is left of an oversized ad begins within a line, or with the newline before one.
        const lastLine = text.lastIndexOf("\n") - 1;
        if (!this.damage.skipping) return at;
        return lastLine >= at && bytes.length - lastLine < MAX_RECORD_BYTES ? lastLine : bytes.length;
      }
      this.hasBanners ||= end[1] !== undefined;
      if (!this.damage.skipping) this.readAd(text.slice(at, end.index), end[2], offset + at);
      this.damage.skipping = false;
      at = next;
    }
  }

  private readAd(written: string, banner: string | undefined, offset: number): void {
    const { damage } = this;
    const text = written.includes("\0") ? withoutNuls(Buffer.from(written, "latin1")).toString("latin1") : written;
    if (text !== written) damage.droppedNuls(offset);
    let ad: Ad | undefined;
    LINE.lastIndex = 0;
    for (let line = LINE.exec(text); line; line = LINE.exec(text)) {
      const { 1: name, 2: spelled = "" } = line;
      if (name === undefined) {
        damage.skipStrayText(offset + line.index);
        continue;
      }
      ad ??= new Ad();
      const value = valueOfText(spelled.trimEnd());
      const isOtherJob = (name === "ClusterId" || name === "ProcId") && (ad.number(name) ?? value) !== value;
      if (isOtherJob) damage.skipUnfinished(offset);
      ad.set(name, value);
    }
    // An epoch file also has ads about transfers and starters, which their banners name in capitals.
    if (banner !== undefined && /^[A-Z]+$/.test(banner)) ad?.set("EpochAdType", ad.text("EpochAdType") ?? banner);
    if (ad) this.onAd(ad, offset);
  }
}
