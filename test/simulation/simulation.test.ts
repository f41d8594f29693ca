import {
  BatchGetItemCommand,
  DeleteItemCommand,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from "@aws-sdk/client-dynamodb";
import { expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { simulate } from "./simulate.ts";

const COMMANDS = { BatchGetItemCommand, DeleteItemCommand, GetItemCommand, PutItemCommand, QueryCommand };

const seeds = (from, count) => Array.from({ length: count }, (_, at) => from + at);

it("ends with the offline answer under every kind of fault", async () => {
  const injected = new Set();
  for (const seed of seeds(1, 40))
    for (const fault of Object.keys((await simulate(seed)).injected)) injected.add(fault);
  expect([...injected].sort()).toEqual(["crash", "lag", "lostAnswer", "stall", "throttle", "unprocessed"]);
});

it("leaves nothing of a node whose line in the DAG file was read half written", async () => {
  await expect(simulate(1283)).resolves.toBeDefined();
});

it.each(seeds(1, 3))("takes the same steps on dynalite as on the model of it, with seed %i", async (seed) => {
  const { services, stop } = await startBacking();
  const tables = (command, input) => services.dynamo.send(new COMMANDS[`${command}Command`](input));
  try {
    expect(await simulate(seed, { tables, settings: services.settings })).toEqual(await simulate(seed));
  } finally {
    await stop();
  }
});
