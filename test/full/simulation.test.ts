import { expect, it } from "vitest";
import { firstFailure, MUTANTS, recordedSeeds, simulatorWith, TINY_ITEMS } from "../simulation/mutants.ts";

const SEEDS = 250;
const SLOW = { timeout: 600_000 };

it(`passes ${SEEDS} schedules with every safeguard in place`, SLOW, async () => {
  expect(await firstFailure(await simulatorWith([]), SEEDS)).toBeNull();
});

it("passes 100 schedules in which items spill and receipts are pruned", SLOW, async () => {
  expect(await firstFailure(await simulatorWith(TINY_ITEMS), 100)).toBeNull();
});

it.each(Object.entries(MUTANTS))("fails one of the same schedules when %s", SLOW, async (name, edits) => {
  const failure = await firstFailure(await simulatorWith(edits), SEEDS, recordedSeeds()[name]);
  // A wrong answer, and not a mutant that merely throws.
  expect(failure?.message).toMatch(
    /differs? on|without having entered|Entered less Exited|does not come to an end|each rotated file once/,
  );
});
