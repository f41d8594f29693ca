import type { Redactor } from "../../../../core/format.ts";
import type { Ad } from "../classad/ad.ts";
import { MAX_RECORD_BYTES } from "../damage.ts";
import { ALLOWED_ATTRIBUTES, memoryUsageOf } from "./attributes.ts";
import { JobAdSplitter } from "./splitter.ts";

const MAY_END_AD = /^\*\*\*|^\s*$|\}|<\/c>/;
const CLOSES_LISTING = /(?:^\s*\]|\}\s*\]|<\/classads>)\s*$/;

/** Stands for what was skipped, so that the service reports damage where the command would. */
const DAMAGE_MARK = '{"damaged":true}\n';

function allowedValue(ad: Ad, name: string): unknown {
  if (name === "GridJobId") return ad.text(name) === undefined ? undefined : "";
  return name === "MemoryUsage" ? memoryUsageOf(ad) : ad.literal(name);
}

function jsonLine(ad: Ad): string {
  const json = JSON.stringify(Object.fromEntries(ALLOWED_ATTRIBUTES.map((name) => [name, allowedValue(ad, name)])));
  return `${Buffer.from(json).toString("latin1")}\n`;
}

/**
 * Writes each ad anew, as `condor_history -jsonl` would, with the allowed attributes alone. No byte of the file is
 * passed on, so neither damage nor an odd layout can let a secret through.
 */
export function jobAdRedactor(): Redactor {
  let held = "";
  let written = "";
  let isClosed = false;
  const splitter = new JobAdSplitter(
    {
      problem({ severity }) {
        if (severity === "damage") written += DAMAGE_MARK;
      },
    },
    (ad) => {
      written += jsonLine(ad);
    },
    null,
  );
  const readHeld = () => {
    held = held.slice(splitter.read(Buffer.from(held, "latin1"), 0));
  };
  const taken = () => {
    const text = written;
    written = "";
    return text;
  };
  return {
    breaksAfter: "}",
    line(line) {
      held += line;
      if (line.trim() !== "") isClosed = CLOSES_LISTING.test(line.slice(-100));
      if (MAY_END_AD.test(line) || held.length > 2 * MAX_RECORD_BYTES) readHeld();
      return taken();
    },
    end() {
      readHeld();
      const isWhole = splitter.finish(Buffer.from(held, "latin1"), 0);
      // An unfinished ad stays one. A closed listing gets a blank line, or a longer one could pass for an append.
      return taken() + (!isWhole ? "{" : isClosed ? "\n" : "");
    },
  };
}
