import { expect, it } from "vitest";
import { firstFailure, MUTANTS, recordedSeeds, simulatorWith, TINY_ITEMS } from "../simulation/mutants.ts";

const SEEDS = 250;

it(`passes ${SEEDS} schedules with every safeguard in place`, async () => {
  expect(await firstFailure(await simulatorWith([]), SEEDS)).toBeNull();
});

it("passes 100 schedules in which items spill and receipts are pruned", async () => {
  expect(await firstFailure(await simulatorWith(TINY_ITEMS), 100)).toBeNull();
});

it.each(Object.entries(MUTANTS))("fails one of the same schedules when %s", async (name, edits) => {
  const failure = await firstFailure(await simulatorWith(edits), SEEDS, recordedSeeds()[name]);
  // A wrong answer, and not a mutant that merely throws.
  expect(failure?.message).toMatch(
    /differs? on|without having entered|Entered less Exited|does not come to an end|each rotated file once/,
  );
});
