import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Memory } from "../../lib/sync/memory.ts";
import { folderWith } from "../support/cli.ts";
import { logOf, relayed } from "./relayed.ts";
import { GROWING } from "./samples.ts";

it("appends to a log that was last sent in the middle of a secret", async () => {
  const text = GROWING["text.log"];
  const cut = text.indexOf("NOTE=");
  const { file, sync, stored } = await relayed(logOf(6e6) + text.slice(0, cut));
  await sync();
  appendFileSync(file, text.slice(cut));
  expect(await sync()).toBeLessThan(20_000);
  expect(String(await stored()).slice(logOf(6e6).length)).toBe(text.replace(/^(Env\w* =).*/gm, '$1 ""'));
});

it("trusts its notes only for a file that had settled and has not changed since, under the same rules", () => {
  const location = join(folderWith({ "notes.json": "{damaged" }), "notes.json");
  const file = (path, ctimeMs) => ({ path, inWorkflow: false, stats: { size: 1, mtimeMs: 0, ctimeMs, ino: 1 } });
  const files = [file("old", 0), file("fresh", 9500)];
  const memory = new Memory(location, "rules");
  for (const each of files) memory.remember(each, { etag: "e" }, 10_000);
  memory.save(files);
  const recalled = (rules) =>
    [...files, file("old", 1)].map((each) => new Memory(location, rules).recall(each).trusted);
  expect(recalled("rules")).toEqual([true, false, false]);
  expect(recalled("new rules")).toEqual([false, false, false]);
});
