import type { Ad } from "../classad/ad.ts";
import { type DamageLog, MAX_RECORD_BYTES } from "../damage.ts";
import { withoutNuls } from "../text/nuls.ts";
import { LongAd } from "./long-ad.ts";

const LF = 10;
/** Enough of a line to tell what it is. */
const LINE_START_BYTES = 40;

/** A banner, or a blank line. An epoch file's banners name the type of each ad in capitals. */
const AD_END = /^(?:(\*\*\*)(?: ([A-Z]+)\b)?|\s*$)/;
/** An attribute with a quoted name, and what `condor_q` prints besides ads. */
const HARMLESS_LINE = /^\s*(?:'|-- |All queues are empty)/;
const ENDS_LISTING = /^$|= (?:".*"|true|false)\s*$|^All queues are empty/i;

/** Finds the ads in `Name = value` lines, as history files and `-long` have them. */
export class LongFormSplitter {
  constructor(
    private readonly damage: DamageLog,
    private readonly onAd: (ad: Ad, offset: number) => void,
    /** In such a file, an ad without its banner is still being written. */
    public hasBanners: boolean,
  ) {}

  read(bytes: Buffer, offset: number): number {
    for (let at = 0; ; ) {
      const rest = bytes.subarray(at, at + MAX_RECORD_BYTES);
      const length = this.damage.skipping ? this.skipAd(rest) : this.readAd(rest, offset + at);
      if (length === 0 && rest.length < MAX_RECORD_BYTES) return at;
      if (length === 0) this.damage.skipOversized(offset + at);
      at += length;
    }
  }

  finish(rest: Buffer, offset: number): boolean {
    const text = rest.toString("latin1");
    if (this.damage.skipping || text.trim() === "") return true;
    const lastLine = text.slice(text.lastIndexOf("\n") + 1);
    if (!lastLine.startsWith("***") && (this.hasBanners || !ENDS_LISTING.test(lastLine))) return false;
    this.read(Buffer.concat([rest, Buffer.from("\n\n")]), offset);
    return true;
  }

  /** Passes over what is left of an oversized ad, which begins within a line or with the newline before one. */
  private skipAd(bytes: Buffer): number {
    const end = /\n(?:\*\*\*.*|[ \t]*)\r?\n/.exec(bytes.toString("latin1"));
    if (!end) return Math.max(0, bytes.lastIndexOf(LF)) || (bytes.length < MAX_RECORD_BYTES ? 0 : bytes.length);
    this.damage.skipping = false;
    return end.index + end[0].length;
  }

  /** Returns the length of the ad that `bytes` begins with, or 0 if its end is not there. */
  private readAd(bytes: Buffer, offset: number): number {
    const ad = new LongAd();
    let strayAt = -1;
    for (let line = ad.readLines(bytes, 0); ; ) {
      const next = bytes.indexOf(LF, line) + 1;
      if (next === 0) return 0;
      const start = bytes.toString("latin1", line, Math.min(next, line + LINE_START_BYTES)).replaceAll("\0", "");
      const end = AD_END.exec(start);
      if (!end) {
        if (strayAt === -1 && !HARMLESS_LINE.test(start)) strayAt = line;
        line = ad.readLines(bytes, next);
        continue;
      }
      const written = bytes.subarray(0, next);
      if (written.includes(0)) {
        this.damage.droppedNuls(offset);
        this.read(withoutNuls(written), offset);
        return next;
      }
      this.hasBanners ||= end[1] !== undefined;
      if (strayAt !== -1) this.damage.skipStrayText(offset + strayAt);
      if (ad.isTwoAds) this.damage.skipUnfinished(offset);
      this.damage.skipping = false;
      if (end[2] !== undefined) ad.set("EpochAdType", ad.text("EpochAdType") ?? end[2]);
      if (!ad.isEmpty) this.onAd(ad, offset);
      return next;
    }
  }
}
