import { describe, expect, it } from "vitest";
import { MAX_RECORD_BYTES } from "../../../lib/systems/condor/parse/damage.ts";
import { CONDOR_FORMATS } from "../../../lib/systems/condor/parse/formats.ts";
import { TextReader } from "../../../lib/systems/condor/parse/text/reader.ts";
import { compiledEngine, plainEngine, Scanner } from "../../../lib/systems/condor/parse/text/scanner.ts";
import { findZone } from "../../../lib/util/zone.ts";
import { eventText, hold, logText, randomPool, seededRandom, submit, T0 } from "../../support/condor-log.ts";
import { mutated, readInBatches } from "./support.ts";

// The pool runs through the hour that Chicago's clocks repeat, which a reader can date only from what it saved.
const { events } = randomPool({ seed: 5, jobs: 6, start: Date.UTC(2025, 10, 2, 6, 20) / 1000 });
const offset = (at) => findZone("America/Chicago").offsetAt(at);

describe.each(["text", "xml", "json"])("a %s reader that is saved and opened again", (encoding) => {
  const { open } = CONDOR_FORMATS.find(({ name }) => name === `condor-${encoding}`);
  const log = logText(events, { encoding, offset });

  it("gives the same facts when it stops after every byte", () => {
    const whole = readInBatches(open, log);
    expect(JSON.parse(whole.emitted).at(-1)[2].at).toBe(events.at(-1).at);
    expect(readInBatches(open, log, [...Array(log.length).keys()])).toEqual(whole);
  });

  it("gives the same facts and problems wherever a damaged log is cut", () => {
    const random = seededRandom(11);
    for (let round = 0; round < 150; round++) {
      const bytes = mutated(log.slice(0, 3000), random);
      const cuts = Array.from({ length: 60 }, () => Math.floor(random() * bytes.length)).sort((a, b) => a - b);
      expect(readInBatches(open, bytes, cuts), `round ${round}`).toEqual(readInBatches(open, bytes));
    }
  });

  it("skips an oversized event alike wherever it is cut", () => {
    const large = eventText(hold("1.0", T0, { reason: "x".repeat(MAX_RECORD_BYTES) }), { encoding });
    const bytes = large + eventText(submit("2.0", T0), { encoding });
    const cuts = [10, MAX_RECORD_BYTES - 1, MAX_RECORD_BYTES, MAX_RECORD_BYTES + 1, large.length - 2, large.length + 1];
    expect(readInBatches(open, bytes, cuts)).toEqual(readInBatches(open, bytes));
  });
});

it("scans alike in WebAssembly and in plain JavaScript", () => {
  const [compiled, plain] = [compiledEngine, plainEngine].map((engine) => {
    const scanner = new Scanner(engine);
    return (file, sink, saved) => new TextReader(CONDOR_FORMATS[0], file, sink, saved, () => scanner);
  });
  const random = seededRandom(2);
  for (let seed = 0; seed < 200; seed++) {
    const log = logText(randomPool({ seed, jobs: 2 }).events, { dates: ["iso", "utc", "legacy"][seed % 3] });
    const bytes = mutated(log, random);
    expect(readInBatches(plain, bytes), `seed ${seed}`).toEqual(readInBatches(compiled, bytes));
  }
});
