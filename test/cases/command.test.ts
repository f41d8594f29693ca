import { it } from "vitest";
import { CASES, checkCase, openCase } from "./cases.ts";

it.each(CASES)("gives the right answer from the files of %s", async (name) => {
  await checkCase(openCase(name));
});
