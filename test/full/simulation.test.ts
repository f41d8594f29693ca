import { expect, it } from "vitest";
import { firstFailure, MUTANTS, recordedSeeds, simulatorWith, TINY_ITEMS } from "../simulation/mutants.ts";
import { sized } from "../support/sized.ts";

const SEEDS = 250;
const [PASSING, PASSING_TINY] = [sized(SEEDS, 100), sized(100, 40)];
const SLOW = { timeout: 600_000 };

it(`passes ${PASSING} schedules with every safeguard in place`, SLOW, async () => {
  expect(await firstFailure(await simulatorWith([]), PASSING)).toBeNull();
});

it(`passes ${PASSING_TINY} schedules in which items spill and receipts are pruned`, SLOW, async () => {
  expect(await firstFailure(await simulatorWith(TINY_ITEMS), PASSING_TINY)).toBeNull();
});

it.each(Object.entries(MUTANTS))("fails a schedule that otherwise passes when %s", SLOW, async (name, edits) => {
  const failure = await firstFailure(await simulatorWith(edits), SEEDS, recordedSeeds()[name]);
  // A wrong answer, and not a mutant that merely throws.
  expect(failure?.message).toMatch(
    /differs? on|without having entered|Entered less Exited|does not come to an end|each rotated file once/,
  );
  if (failure.seed > PASSING) await expect((await simulatorWith([]))(failure.seed)).resolves.toBeDefined();
});
