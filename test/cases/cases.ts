// A case is a folder with some logs and a case.json. docs/development.md describes it.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { folderWith, jobtrail } from "../support/cli.ts";

export const CASES = readdirSync(import.meta.dirname, { recursive: true })
  .filter((path) => basename(path) === "case.json")
  .map(dirname)
  .sort();

/** The case, with a copy of its logs in `cwd`. */
export function openCase(name: string) {
  const [folder, cwd] = [join(import.meta.dirname, name), folderWith()];
  cpSync(folder, cwd, { recursive: true, filter: (path) => basename(path) !== "case.json" });
  return { ...JSON.parse(readFileSync(join(folder, "case.json"), "utf8")), cwd };
}

function valueAt(value, [key, ...rest]: string[]) {
  if (key === undefined) return value;
  return key === "*" ? value?.map((entry) => valueAt(entry, rest)) : valueAt(value?.[key], rest);
}

function matcherFor(wanted) {
  if (typeof wanted === "number") return expect.closeTo(wanted, 3);
  if (Array.isArray(wanted)) return wanted.map(matcherFor);
  const pattern = typeof wanted === "string" && /^\/(.+)\/$/.exec(wanted)?.[1];
  return pattern ? expect.toSatisfy((value) => new RegExp(pattern).test(JSON.stringify(value) ?? ""), wanted) : wanted;
}

/** Runs the command, requires the values that the case expects, and returns the whole answer. */
export async function checkCase({ args, cwd, expect: wanted, stderr }, env = {}) {
  const run = await jobtrail(args, { cwd, env });
  expect(run.code, run.stderr).toBe(0);
  const answer = JSON.parse(run.stdout);
  for (const [path, value] of Object.entries(wanted)) {
    expect.soft(valueAt(answer, path.split(".")), `${path} of jobtrail ${args.join(" ")}`).toEqual(matcherFor(value));
  }
  if (stderr) expect(run.stderr).toMatch(new RegExp(stderr));
  return answer;
}
