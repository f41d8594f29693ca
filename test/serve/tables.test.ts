import { DynamoDBDocument } from "@aws-sdk/lib-dynamodb";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { type Backing, startBacking } from "../../lib/serve/backing.ts";
import { localClients } from "../../lib/serve/clients.ts";

let backing: Backing;
let table: DynamoDBDocument;
let TableName: string;
beforeEach(async () => {
  backing = await startBacking();
  table = DynamoDBDocument.from(backing.services.dynamo);
  TableName = backing.services.settings.jobsTable;
});
afterEach(() => backing.stop());

const listed = async (listPk) => {
  const query = { KeyConditionExpression: "listPk = :pk", ExpressionAttributeValues: { ":pk": listPk } };
  return (await table.query({ TableName, IndexName: "list", ...query })).Items;
};

it("pages a range both ways and closes every iterator, even one that it leaves early", async () => {
  const keys = Array.from({ length: 60 }, (_, n) => `k${String(n).padStart(2, "0")}`);
  await Promise.all(keys.map((sk) => table.put({ TableName, Item: { pk: "p", sk, filler: "x".repeat(30_000) } })));
  for (const [ScanIndexForward, Limit] of [
    [true, 7],
    [false, 7],
    [true, undefined],
  ]) {
    const seen = [];
    let ExclusiveStartKey: object | undefined;
    do {
      const range = {
        KeyConditionExpression: "pk = :p AND sk > :k",
        ExpressionAttributeValues: { ":p": "p", ":k": "k04" },
      };
      const page = await table.query({ TableName, ...range, ScanIndexForward, Limit, ExclusiveStartKey });
      seen.push(...page.Items.map(({ sk }) => sk));
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey);
    expect(seen).toEqual(ScanIndexForward ? keys.slice(5) : keys.slice(5).reverse());
  }
  await vi.waitFor(() => expect(backing.database.openIterators).toBe(0));
});

it("writes an item and its index entries in one commit", async () => {
  const Key = { pk: "job", sk: "1" };
  await table.put({ TableName, Item: { ...Key, listPk: "Idle", listSk: "1", listed: "a", other: "b" } });
  expect(await listed("Idle")).toEqual([{ ...Key, listPk: "Idle", listSk: "1", listed: "a" }]);

  const write = vi.spyOn(backing.database, "write");
  await table.update({
    TableName,
    Key,
    UpdateExpression: "SET listPk = :s",
    ExpressionAttributeValues: { ":s": "Held" },
  });
  expect(write.mock.calls.map(([changes]) => changes.map(({ type }) => type))).toEqual([["del", "put", "put"]]);
  expect([(await listed("Idle")).length, (await listed("Held")).length]).toEqual([0, 1]);

  await table.delete({ TableName, Key });
  expect(await listed("Held")).toEqual([]);
});

it("lets one of 16 racing writers win", async () => {
  const put = (n) =>
    table.put({ TableName, Item: { pk: "p", sk: "s", n }, ConditionExpression: "attribute_not_exists(pk)" });
  const results = await Promise.allSettled(Array.from({ length: 16 }, (_, n) => put(n)));
  const outcomes = results.map((result) => result.reason?.name ?? "won").sort();
  expect(outcomes).toEqual([...Array(15).fill("ConditionalCheckFailedException"), "won"]);
});

it("opens the tables over HTTP to the folder's key and no other", async () => {
  const Item = { pk: "p", sk: "s", bytes: Uint8Array.of(0, 255), text: "é€" };
  await table.batchWrite({ RequestItems: { [TableName]: [{ PutRequest: { Item } }] } });
  const getWith = (credentials) =>
    DynamoDBDocument.from(localClients(backing.endpoint, credentials).dynamo).batchGet({
      RequestItems: { [TableName]: { Keys: [{ pk: "p", sk: "s" }] } },
    });
  expect((await getWith(backing.credentials)).Responses[TableName]).toEqual([Item]);
  await expect(getWith({ ...backing.credentials, secretAccessKey: "wrong" })).rejects.toMatchObject({
    name: "SignatureDoesNotMatch",
  });
});

it("deletes the items whose time is up, and no others", async () => {
  const put = (sk, expires) => table.put({ TableName, Item: { pk: "p", sk, expires, listPk: "l", listSk: sk } });
  await Promise.all([put("past", 99), put("future", 1000), put("extended", 50), put("kept", 50)]);
  await Promise.all([put("extended", 2000), table.put({ TableName, Item: { pk: "p", sk: "kept" } })]);
  await backing.tables.deleteExpired(500);
  expect((await table.scan({ TableName })).Items.map(({ sk }) => sk)).toEqual(["extended", "future", "kept"]);
  expect((await listed("l")).map(({ sk }) => sk)).toEqual(["extended", "future"]);
});
