import { readFileSync } from "node:fs";
import { bundled } from "../support/bundled.ts";

/** Drops the condition of the writes that `test` picks, by their `key` and `body`. */
const unconditional = (test) => [
  [
    "lib/service/store/documents.ts",
    "this.table.put(item, unchanged)",
    `this.table.put(item, ${test} ? undefined : unchanged)`,
  ],
];

const ONE_ROW_AN_ITEM = ["lib/core/job-aggregates.ts", "rowsAnItem: 250", "rowsAnItem: 1"];

/** Each takes one safeguard out of the protocol, as `[file, text, replacement]`. The simulation must notice. */
export const MUTANTS = {
  "a rewrite is read as an append": [["lib/service/ingest/resume.ts", "digestOf(hash) !== anchor.hash", "false"]],
  "a restart goes on as the same source": [["lib/service/ingest/resume.ts", "old.version + 1", "old.version"]],
  "a commit ignores the cursor's sequence number": unconditional('key.pk.startsWith("file/") && body.batch'),
  "a batch is named by its offset": [
    [
      "lib/service/ingest/finish-batch.ts",
      "sequence: cursor.version",
      "sequence: cursor.body.file?.position.offset ?? cursor.version",
    ],
  ],
  "an update ignores its job's version": unconditional('key.pk.startsWith("subject/")'),
  "an update is added though it is there": [["lib/service/ingest/entity-update.ts", "if (made) return made;", ""]],
  "the summary before an update is computed again, not stored": [
    [
      "lib/service/ingest/entity-update.ts",
      "summarize(kind, update.id, items, before,",
      `summarize(kind, update.id, items, before &&
        summarize(kind, update.id, resolveEntity(kind, batch.host, { ...before, site: batch.site }), undefined).summary,`,
    ],
  ],
  "a rollup is put though it exists": unconditional('key.pk.startsWith("rollup/") && body'),
  "a batch is cleared though the cursor has moved on": unconditional(
    'key.pk.startsWith("file/") && previous?.body.batch',
  ),
  "rollups are listed before the last tick is read": [
    [
      "lib/service/aggregate/tick.ts",
      "const last = await",
      "const early = await selectRollups(services, limits); const last = await",
    ],
    [
      "lib/service/aggregate/tick.ts",
      "const selected = await selectRollups(services, limits);",
      "const selected = early;",
    ],
  ],
  "an index hit is believed": [
    [
      "lib/service/aggregate/select.ts",
      "found.get(id)?.body && !waiting.has(id)",
      "(found.get(id)?.body || listed.includes(id)) && !waiting.has(id)",
    ],
    ["lib/service/aggregate/select.ts", "function takeable(", "function takeable(listed, "],
    ["lib/service/aggregate/select.ts", "takeable(found)", "takeable(group, found)"],
  ],
  "a rollup is taken before its jobs' earlier ones": [
    ["lib/service/ingest/finish-batch.ts", "after: [...after]", "after: []"],
  ],
  "a tick opens though another has": unconditional('key.pk === "tick" && body.rollups'),
  "a tick is added to totals that have it": [
    ["lib/service/aggregate/add-to-totals.ts", "stored.version >= tick", "false"],
  ],
  "totals are written though a later tick has been added": unconditional('key.pk.startsWith("sheet/")'),
  "a full item of totals forgets a row that came to nothing": [
    ONE_ROW_AN_ITEM,
    ["lib/service/aggregate/add-to-totals.ts", "[...held, FULL]", "[FULL]"],
  ],
  // Ticks still learn what was taken, from a mark under another key, but nothing stops a second put.
  "a taken rollup leaves no tombstone": [
    [
      "lib/service/store/rollups.ts",
      "await documentsOf(database).write(rollup.key, rollup, null);",
      `await documentsOf(database).write({ ...rollup.key, sk: "mark" }, null, null);
       await documentsOf(database).table.delete(rollup.key);`,
    ],
    [
      "lib/service/store/rollups.ts",
      "return documentsOf(database).getMany(ids.map(rollupKey));",
      `const keys = ids.flatMap((id) => [rollupKey(id), { ...rollupKey(id), sk: "mark" }]);
       return documentsOf(database).getMany(keys).then((all) => ids.map((_, at) => all[2 * at] ?? all[2 * at + 1]));`,
    ],
  ],
  "a tick is closed though it is no longer the last": unconditional('key.pk === "tick" && !body.rollups'),
  "a rotating log goes under its present name": [
    ["lib/systems/condor/parse/lasting-paths.ts", "sequence === undefined ?", "true ?"],
  ],
  "a history file keeps the time of its rotation in its path": [
    ["lib/core/rotation.ts", 'path.replace(ROTATED, "")', 'path.replace(/\\.(old|\\d)$/, "")'],
  ],
  "an older pack is read after a newer one": [["lib/service/ingest/ingest-pack.ts", "order < 0 || ", ""]],
  "two packs are committed from one sequence number": unconditional('key.sk === "packs" && body.batch'),
  "a pack is read under settings that have changed": [
    [
      "lib/service/ingest/ingest-pack.ts",
      "JSON.stringify(await getHostSettings(services, host)) !== JSON.stringify(settings)",
      "false",
    ],
  ],
  "a finished batch puts its packed files back": [
    ["lib/service/store/packed-files.ts", "stored.version >= sequence", "false"],
  ],
  "a refill makes no second pass": [
    ["lib/service/aggregate/refill.ts", "refill.next ?? START", 'refill.next ?? { pk: "~" }'],
  ],
  "an upload marks its host as refilled": [["lib/service/store/hosts.ts", "known?.format ?? ", ""]],
};

/** Changes that must do no harm: they make small schedules spill their items, fill their totals and prune their receipts. */
export const TINY_ITEMS = [
  ONE_ROW_AN_ITEM,
  ["lib/service/store/documents.ts", "PART_BYTES = 280 * 1024", "PART_BYTES = 300"],
  ["lib/service/store/entities.ts", "MAX_LIST_ENTRY_BYTES = 16 * 1024", "MAX_LIST_ENTRY_BYTES = 155"],
  ["lib/service/ingest/entity-update.ts", "MAX_RECEIPTS = 16", "MAX_RECEIPTS = 1"],
];

export const simulatorWith = async (edits) => (await bundled("test/simulation/simulate.ts", edits)).simulate;

/** The first of the seeds from 1 to `most` that fails, with its error, or null. `likely` is tried before the rest. */
export async function firstFailure(simulate, most, likely = 1) {
  const seeds = Array.from({ length: most }, (_, at) => at + 1);
  for (const seed of new Set(likely <= most ? [likely, ...seeds] : seeds)) {
    try {
      await simulate(seed);
    } catch (error) {
      return { seed, message: error.message };
    }
  }
  return null;
}

/** By mutant, the seed that last caught it. One that no longer does only costs a search. */
export const SEEDS_FILE = new URL("mutant-seeds.json", import.meta.url);
export const recordedSeeds = () => JSON.parse(readFileSync(SEEDS_FILE, "utf8"));
