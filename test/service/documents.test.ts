import { createHash, randomBytes } from "node:crypto";
import { ScanCommand } from "@aws-sdk/client-dynamodb";
import { afterEach, beforeEach, expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { DICTIONARY } from "../../lib/service/store/dictionary.ts";
import { Documents, FORMAT_VERSION } from "../../lib/service/store/documents.ts";
import { fitKey, shardOf } from "../../lib/service/store/key-parts.ts";
import { tableOf } from "../../lib/service/store/table.ts";

const KEY = { pk: "test", sk: "one" };
const large = () => randomBytes(500_000).toString("base64");

let backing;
let documents;

beforeEach(async () => {
  backing = await startBacking();
  documents = new Documents(tableOf(backing.services, "reports"));
});
afterEach(() => backing.stop());

async function itemCount() {
  let [count, ExclusiveStartKey] = [0];
  do {
    const scan = new ScanCommand({ TableName: documents.table.name, Select: "COUNT", ExclusiveStartKey });
    const page = await backing.services.dynamo.send(scan);
    [count, ExclusiveStartKey] = [count + page.Count, page.LastEvaluatedKey];
  } while (ExclusiveStartKey);
  return count;
}

it("spills a body that no item can hold, and leaves no parts behind", async () => {
  const body = large();
  const first = await documents.write(KEY, null, body);
  expect(await documents.write(KEY, null, large())).toBeNull();
  expect([(await documents.get(KEY)).body === body, await itemCount()]).toEqual([true, 3]);
  await documents.write(KEY, first, "small again");
  expect([(await documents.get(KEY)).body, await itemCount()]).toEqual(["small again", 1]);
});

it("reads the newer document when the parts of the one that it saw have gone", async () => {
  const first = await documents.write(KEY, null, large());
  const seen = await documents.table.get(KEY);
  await documents.write(KEY, first, "newer");
  expect(await documents.open(seen)).toMatchObject({ version: 2, body: "newer" });
});

it("refuses what a later format has stored", async () => {
  await documents.table.put({ ...KEY, version: 1, format: FORMAT_VERSION + 1 });
  await expect(documents.get(KEY)).rejects.toThrow("needs a newer jobtrail");
});

it("keeps ids apart that differ only past the length of a key", () => {
  const keys = ["a", "b"].map((end) => fitKey("é".repeat(2000) + end));
  expect(keys[0]).not.toBe(keys[1]);
  expect(Buffer.byteLength(keys[0])).toBeLessThanOrEqual(1024);
});

it("keeps the dictionary and the shards that stored data depends on", () => {
  const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);
  // Each format's dictionary ends with that of the one before.
  expect([DICTIONARY.subarray(-1651), DICTIONARY].map(hashOf)).toEqual(["fbe5202f97a0f736", "5f7b2465f6c6c572"]);
  expect(["a1.a0", "wn01", "Site_A"].map((key) => shardOf(key, 16))).toEqual([2, 2, 12]);
});
