import type { Sink } from "../../../../core/format.ts";
import type { Ad } from "../classad/ad.ts";
import { JSON_SYNTAX } from "../classad/json.ts";
import { AdSplitter } from "../classad/splitter.ts";
import { XML_SYNTAX } from "../classad/xml.ts";
import { DamageLog } from "../damage.ts";
import { LongFormSplitter } from "./long-form.ts";

type Syntax = "long" | "json" | "xml";

/** Part of the stored format. */
export type SavedSplitter = { syntax: Syntax | null; skipping: boolean; hasSeenAd: boolean; hasBanners: boolean };

const FIRST_SIGN =
  /^[ \t]{0,80}(?:(\[?\s{0,80}\{|\[\s{0,80}\])|(<\?xml|<classads>|<c>)|\w{1,200} ?= |All queues are empty)/m;
/** Leaves room for a prompt and a heading above the ads. */
const FIRST_SIGN_BYTES = 1024;

export function syntaxOf(head: Buffer): { syntax: Syntax; offset: number } | null {
  const sign = FIRST_SIGN.exec(head.toString("latin1", 0, FIRST_SIGN_BYTES));
  return sign && { syntax: sign[1] ? "json" : sign[2] ? "xml" : "long", offset: sign.index };
}

/** Finds the ads of a file in any of HTCondor's forms, but for those of an epoch file that are about no run. */
export class JobAdSplitter {
  readonly damage: DamageLog;
  private syntax: Syntax | null;
  private readonly splitters;

  constructor(sink: Pick<Sink, "problem">, onAd: (ad: Ad, offset: number) => void, saved: SavedSplitter | null) {
    const damage = new DamageLog(sink, "ad", saved?.skipping ?? false, saved?.hasSeenAd ?? false);
    const take = (ad: Ad, offset: number) => {
      damage.skipping = false;
      damage.hasSeenRecord = true;
      if ((ad.text("EpochAdType") ?? "EPOCH") === "EPOCH") onAd(ad, offset);
    };
    this.damage = damage;
    this.syntax = saved?.syntax ?? null;
    this.splitters = {
      long: new LongFormSplitter(damage, take, saved?.hasBanners ?? false),
      json: new AdSplitter(JSON_SYNTAX, damage, take),
      xml: new AdSplitter(XML_SYNTAX, damage, take),
    };
  }

  read(bytes: Buffer, offset: number): number {
    this.syntax ??= syntaxOf(bytes)?.syntax ?? null;
    return this.syntax ? this.splitters[this.syntax].read(bytes, offset) : 0;
  }

  finish(rest: Buffer, offset: number): boolean {
    return this.splitters[this.syntax ?? "long"].finish(rest, offset);
  }

  save(): SavedSplitter {
    const { skipping, hasSeenRecord } = this.damage;
    return { syntax: this.syntax, skipping, hasSeenAd: hasSeenRecord, hasBanners: this.splitters.long.hasBanners };
  }
}
