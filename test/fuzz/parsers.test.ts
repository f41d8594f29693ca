import { expect, it } from "vitest";
import { SYSTEMS } from "../../lib/systems/index.ts";
import { read } from "../support/read.ts";
import { fuzz } from "./check.ts";
import { SAMPLES } from "./mutate.ts";

const SEEDS = Number(process.env.FUZZ_SEEDS ?? 500);

it("has a sample of every format", async () => {
  const sampled = new Set();
  for (const files of SAMPLES) for (const { format } of (await read(files)).files) sampled.add(format);
  const formats = SYSTEMS.flatMap((system) => system.formats.map(({ name }) => name));
  expect(formats.filter((name) => !sampled.has(name))).toEqual([]);
});

it("reads damaged files without failing, to facts that can be stored, summed and cut anywhere", {
  timeout: 3_600_000,
}, async () => {
  const failures = [];
  for (let seed = 1; seed <= SEEDS; seed++)
    await fuzz(seed).catch(({ message }) => failures.push(message.split("\n")[0]));
  expect(failures).toEqual([]);
});
