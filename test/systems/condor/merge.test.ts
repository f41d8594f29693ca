import { deflateRawSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
import { CONDOR_FORMATS } from "../../../lib/systems/condor/parse/formats.ts";
import { findZone } from "../../../lib/util/zone.ts";
import {
  evict,
  execute,
  hold,
  imageSize,
  jobAd,
  logText,
  randomPool,
  release,
  submit,
  T0,
  terminate,
} from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";
import { jobsIn, readInBatches } from "./support.ts";

const YEAR = 365 * 86_400;
const ID = "1.0";
const { events } = randomPool({ seed: 8, jobs: 10 });

/** Names decide the order of sources, which must not matter. */
async function expectInEitherOrder(files, expected, options = {}) {
  for (const ordered of [files, files.toReversed()]) {
    const named = ordered.map((file, index) => ({
      path: `${index}.log`,
      ...(typeof file === "string" ? { content: file } : file),
    }));
    expect(await jobsIn(named, options)).toEqual(expected);
  }
}

function sameSecondRetries() {
  const starts = ["A", "B", "C"].map((site) => [execute(ID, T0 + 1), site]);
  const runs = starts.flatMap(([start, site]) => [start, jobAd(start, { GLIDEIN_Site: site }), evict(ID, T0 + 1)]);
  return [submit(ID, T0), ...runs, hold(ID, T0 + 1), release(ID, T0 + 2), execute(ID, T0 + 2), terminate(ID, T0 + 2)];
}

describe("a job in several files", () => {
  it("counts once with copies, a shorter copy, a filtered copy and other encodings", async () => {
    const filtered = events.filter(({ code }) => code !== 6 && code !== 28);
    const files = [
      logText(events),
      logText(events.slice(0, 30)),
      logText(filtered),
      logText(events, { encoding: "xml" }),
    ];
    await expectInEitherOrder(files, await jobsIn(events));
    await expectInEitherOrder(
      [logText(sameSecondRetries()), logText(sameSecondRetries())],
      await jobsIn(sameSecondRetries()),
    );
  });

  it("is whole after every two-way cut, with or without an overlap", async () => {
    const expected = await jobsIn(events);
    for (let cut = 1; cut < events.length; cut++) {
      await expectInEitherOrder([logText(events.slice(0, cut)), logText(events.slice(cut))], expected);
      await expectInEitherOrder([logText(events.slice(0, cut + 9)), logText(events.slice(cut))], expected);
    }
  });

  it("keeps each file's order within one second", async () => {
    const start = execute(ID, T0 + 5);
    const life = [
      submit(ID, T0),
      hold(ID, T0 + 5),
      release(ID, T0 + 5),
      start,
      jobAd(start, { GLIDEIN_Site: "A" }),
      evict(ID, T0 + 5),
    ];
    const instant = [submit(ID, T0), execute(ID, T0), terminate(ID, T0)];
    for (const whole of [life, instant, instant.slice(1)]) {
      for (let cut = 1; cut < whole.length; cut++) {
        await expectInEitherOrder([logText(whole.slice(0, cut)), logText(whole.slice(cut))], await jobsIn(whole));
      }
    }
  });

  it("takes attributes from whichever file has them, and lists its files", async () => {
    const start = execute(ID, T0);
    const reading = await read({
      b: logText([start, jobAd(start, { Owner: "bo" })]),
      a: logText([start, jobAd(start, { GLIDEIN_Site: "A" })]),
    });
    expect([...reading.items(CONDOR_JOBS)]).toMatchObject([{ user: "bo", site: "A", starts: 1, files: ["a", "b"] }]);
  });
});

describe("spellings of one time", () => {
  const legacy = (part, years, offset = 0) => ({
    content: logText(part, { dates: "legacy", offset }),
    modified: T0 + 86_400 + years * YEAR,
  });

  it("joins local, UTC and MM/DD logs, whatever year was guessed", async () => {
    const offset = 9 * 3600;
    const [local, utc] = [logText(events, { offset }), logText(events, { dates: "utc" })];
    const expected = await jobsIn(events);
    await expectInEitherOrder([local, utc, legacy(events, 2, offset)], expected, { timezone: "Asia/Tokyo" });
    await expectInEitherOrder([legacy(events, -1, offset), utc], expected, { timezone: "Asia/Tokyo" });
  });

  it("dates a later copy by the original, also where it goes further or shares nothing", async () => {
    const life = [
      submit(ID, T0),
      execute(ID, T0 + 60),
      evict(ID, T0 + 600),
      execute(ID, T0 + 700),
      terminate(ID, T0 + 900),
    ];
    const expected = await jobsIn(life);
    for (let cut = 1; cut < life.length; cut++) {
      await expectInEitherOrder([legacy(life.slice(0, cut), 0), legacy(life, 1)], expected);
      await expectInEitherOrder([legacy(life.slice(0, cut), 0), legacy(life.slice(cut), 1)], expected);
      await expectInEitherOrder([legacy(life.slice(0, cut), 3), legacy(life.slice(cut), 0)], expected);
    }
  });

  it("is not misled by a copy whose guess changes year in mid-log", async () => {
    const tornAt = (years) => ({ ...legacy(events, 0), modified: T0 + 1800 - 2 * 86_400 + years * YEAR });
    await expectInEitherOrder([legacy(events, 0), tornAt(0), tornAt(1)], await jobsIn(events));
  });

  it("is not misled by a copy that keeps a leap day's year but not the next day's", async () => {
    const at = Date.UTC(2024, 1, 29, 23) / 1000;
    const life = [submit(ID, at), execute(ID, at), terminate(ID, at + 7200)];
    await expectInEitherOrder([legacy(life, -1), legacy(life, 1)], await jobsIn(life));
  });

  it("takes the repeated hour from the file that could tell", async () => {
    const at = Date.UTC(2025, 10, 2, 7, 10) / 1000;
    const own = [submit(ID, at), execute(ID, at + 60), terminate(ID, at + 7200)];
    const global = [submit("2.0", at - 1200), ...own];
    const offset = (instant) => findZone("America/Chicago").offsetAt(instant);
    const files = [logText(own, { offset }), logText(global, { offset })];
    await expectInEitherOrder(files, await jobsIn(global), { timezone: "America/Chicago" });
  });
});

describe("one id, several jobs", () => {
  const life = (at, exitCode) => [submit(ID, at), execute(ID, at + 10), terminate(ID, at + 100, { exitCode })];
  const both = [...life(T0, 1), ...life(T0 + 5000, 2)];

  it("keeps different submits apart, even if the first never ended or they are a year apart", async () => {
    const jobs = await jobsIn({ b: logText([submit(ID, T0)]), a: logText(life(T0 + YEAR, 0)) });
    expect(jobs.map(({ state }) => state)).toEqual(["Wait", "Completed"]);
  });

  it("gives the events above a file's first submit to the job before", async () => {
    for (let cut = 1; cut < both.length; cut++) {
      await expectInEitherOrder([logText(both.slice(0, cut)), logText(both.slice(cut))], await jobsIn(both));
    }
  });

  it("is not fused by a copy that lacks the first job's end", async () => {
    await expectInEitherOrder([logText(both), logText(both.filter(({ code }) => code !== 5))], await jobsIn(both));
  });

  it("knows a job by its second submit too", async () => {
    const twice = [submit(ID, T0), ...life(T0 + 50, 0)];
    await expectInEitherOrder(
      [logText(twice), logText(twice.slice(1)), logText(twice.slice(0, 1))],
      await jobsIn(twice),
    );
  });

  it("gives the same for a copy of a log whose clock stepped back", async () => {
    const log = logText([...life(T0 + 5000, 1).slice(1), ...life(T0 + 6000, 3), ...life(T0, 2)]);
    await expectInEitherOrder([log, log], await jobsIn(log));
  });
});

describe("stored facts", () => {
  const host = { name: "local", site: null };
  const sourceOf = (life) => ({
    path: "job.log",
    version: 1,
    facts: JSON.parse(readInBatches(CONDOR_FORMATS[0].open, logText(life)).emitted).map(([, , fact]) => fact),
  });

  it("stay within a few hundred bytes while a job runs for days", () => {
    const start = execute(ID, T0 + 10);
    const updates = Array.from({ length: 1000 }, (_, step) => imageSize(ID, T0 + 300 * (step + 1), 9000 + step));
    const ad = { GLIDEIN_Site: "A", Owner: "bo" };
    const life = [submit(ID, T0), start, ...updates, terminate(ID, T0 + 400_000, { memoryMb: 9 })].flatMap((each) => [
      each,
      jobAd(each, ad),
    ]);
    const source = sourceOf(life);
    const compacted = CONDOR_JOBS.compact([source]);
    expect(deflateRawSync(JSON.stringify(compacted)).length).toBeLessThan(400);
    expect(CONDOR_JOBS.resolve(ID, compacted, host)).toEqual(CONDOR_JOBS.resolve(ID, [source], host));
    const oneByOne = source.facts.reduce(
      (facts, fact) => CONDOR_JOBS.compact([{ ...source, facts: facts.concat(fact) }])[0].facts,
      [],
    );
    expect(oneByOne).toEqual(compacted[0].facts);
  });

  it("come back from the packed store as they went in", () => {
    const store = CONDOR_JOBS.createStore();
    const odd = {
      code: 5,
      at: 4e9,
      utcOffset: -18_000,
      yearGuessed: true,
      imageSizeKb: 2 ** 40,
      exitCode: -1,
      cpusUsed: 0.25,
      requeued: true,
    };
    const { facts } = sourceOf(events);
    for (let copy = 0; copy < 200; copy++) for (const fact of facts) store.add(`${copy + 1}.0`, 0, fact);
    store.add("200.0", 3, odd);
    store.add("200.2147483647", 3, odd);
    expect(store.get("200.0")).toEqual([
      [0, facts],
      [3, [odd]],
    ]);
    expect([...store.ids()].slice(-2)).toEqual(["200.0", "200.2147483647"]);
    expect(["200.1", "200.00", "x"].map((id) => store.get(id))).toEqual([[], [], []]);
  });
});
