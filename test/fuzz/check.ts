import assert from "node:assert/strict";
import { addItem } from "../../lib/core/item-aggregates.ts";
import { Scan } from "../../lib/parse/scan.ts";
import { ENTITY_TYPES, FORMATS, SYSTEMS } from "../../lib/systems/index.ts";
import { UTC } from "../../lib/util/zone.ts";
import { dice as createDice } from "../simulation/random.ts";
import { MODIFIED, read } from "../support/read.ts";
import { mutatedSample } from "./mutate.ts";

/** NaN and Infinity would come back from the tables as null. */
function asStored(value) {
  return JSON.stringify(value, (name, each) => {
    assert.ok(typeof each !== "number" || Number.isFinite(each), `${name} is ${each}`);
    return each;
  });
}

/** What ingest gets from a file that is uploaded up to each of `cuts` in turn, with its reader stored in between. */
function emitted({ path, content }, cuts) {
  let all = [];
  const sink = {
    fact: (kind, id, fact) => all.push(asStored([kind.name, id, fact])),
    problem: (problem) => all.push(asStored(problem)),
  };
  let scan = new Scan(FORMATS, { path, zone: UTC, modified: MODIFIED, latest: MODIFIED }, sink);
  for (const cut of [...cuts, content.length]) {
    const position = JSON.parse(asStored(scan.position));
    if (position.format === null) all = [];
    scan = new Scan(FORMATS, { path, zone: UTC, modified: MODIFIED, latest: MODIFIED }, sink, position);
    scan.push(content.subarray(position.offset, cut));
    scan.end();
  }
  scan.finish();
  return all.sort();
}

function checkPosting(aggregate, time, _row, sums) {
  assert.ok(Math.abs(time) < 1e12 || aggregate.periods[0] === "all", `${aggregate.name} is posted to at ${time}`);
  for (const [name, amount] of Object.entries(sums)) {
    // Far enough below 2^53 that many of them still add up exactly.
    assert.ok(Number.isInteger(amount) && Math.abs(amount) < 1e14, `${aggregate.name} is posted ${name} = ${amount}`);
  }
}

/** Damages one of our own samples as the seed decides, and throws if reading it breaks a rule that the service needs. */
export async function fuzz(seed) {
  const dice = createDice(seed);
  const files = mutatedSample(dice);
  try {
    const reading = await read(files);
    for (const { problems } of reading.files)
      assert.deepEqual(
        problems.filter(({ code }) => code === "parser-failure"),
        [],
      );
    for (const system of SYSTEMS) asStored(await system.describe(reading));
    for (const kind of ENTITY_TYPES) {
      for (const item of reading.items(kind)) {
        asStored([kind.row(item), kind.status(item)]);
        addItem(kind, item, checkPosting, () => true);
      }
    }
    const file = dice.pick(files);
    const cuts = [1, 2].map(() => dice.between(0, file.content.length)).sort((a, b) => a - b);
    assert.deepEqual(emitted(file, cuts), emitted(file, []), `${file.path} reads differently when cut at ${cuts}`);
    assert.deepEqual(Object.keys(Object.prototype), []);
  } catch (cause) {
    throw new Error(`Seed ${seed} (${files[0].path}): ${cause.message}`, { cause });
  }
}
