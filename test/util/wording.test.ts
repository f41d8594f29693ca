import { expect, it } from "vitest";
import { percent } from "../../lib/util/wording.ts";

it("says 0% only of none, and 100% only of all", () => {
  expect([0, 0.004, 0.726, 0.996, 1, 1.2].map(percent)).toEqual(["0%", "<1%", "73%", ">99%", "100%", "120%"]);
});
