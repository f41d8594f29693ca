import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { read } from "../support/read.ts";

it.each(["xz", "zst", "bz2"])("refuses a .%s file that unpacks to hundreds of times its size", async (suffix) => {
  const { files } = await read({ log: readFileSync(new URL(`../parse/packed/bomb.${suffix}`, import.meta.url)) });
  expect(files[0].status).toBe("refused");
  expect(files[0].problems.at(-1).message).toContain("limit of 200 times");
});
