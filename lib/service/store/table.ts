import { setTimeout as sleep } from "node:timers/promises";
import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
} from "@aws-sdk/client-dynamodb";
import { groupsOf, inParallel } from "../../util/concurrency.ts";
import type { Services } from "../services.ts";
import { LIST_INDEX, TABLES } from "./schema.ts";

export type Value = string | number | Uint8Array;
export type Key = { pk: string; sk: string };
export type Item = Key & Record<string, Value | undefined>;

/** In `expression`, `#name` stands for an attribute and `:name` for one of `values`. */
export interface Condition {
  expression: string;
  values?: Record<string, Value>;
}

export interface Range {
  /** Reads the list index, which may lag, and not the table. */
  indexed?: boolean;
  partition: string;
  prefix?: string;
  /** Both ends are included. */
  between?: [string, string];
  /** Go on from the item with this key. An index needs its own keys besides the table's. */
  after?: Item;
  descending?: boolean;
  limit?: number;
  attributes?: readonly string[];
}

const BATCH_GET_KEYS = 100;
const BATCH_GET_TRIES = 10;

function toStored(item: Record<string, Value | undefined>, prefix = ""): Record<string, AttributeValue> {
  const stored: Record<string, AttributeValue> = {};
  for (const [name, value] of Object.entries(item)) {
    if (value === undefined) continue;
    stored[prefix + name] =
      typeof value === "string" ? { S: value } : typeof value === "number" ? { N: String(value) } : { B: value };
  }
  return stored;
}

function fromStored(stored: Record<string, AttributeValue>): Item {
  const item: Record<string, Value | undefined> = {};
  for (const [name, value] of Object.entries(stored)) item[name] = value.S ?? value.B ?? Number(value.N);
  return item as Item;
}

function namesIn(...expressions: (string | undefined)[]): Record<string, string> | undefined {
  const names = expressions.join(" ").match(/#\w+/g);
  return names ? Object.fromEntries(names.map((name) => [name, name.slice(1)])) : undefined;
}

function projectionOf(attributes: readonly string[] | undefined): string | undefined {
  return attributes && ["pk", "sk", ...attributes].map((name) => `#${name}`).join(", ");
}

/** One DynamoDB table. Every read of the table itself is consistent, unless it says otherwise. */
export class Table {
  constructor(
    private readonly client: DynamoDBClient,
    readonly name: string,
  ) {}

  async get({ pk, sk }: Key): Promise<Item | null> {
    const input = { TableName: this.name, Key: toStored({ pk, sk }), ConsistentRead: true };
    const { Item } = await this.client.send(new GetItemCommand(input));
    return Item ? fromStored(Item) : null;
  }

  /** One result for each of the distinct `keys`, in their order. A read that `mayLag` costs half. */
  async getMany(
    keys: readonly Key[],
    attributes?: readonly string[],
    { mayLag = false } = {},
  ): Promise<(Item | null)[]> {
    const found = new Map<string, Item>();
    const nameOf = ({ pk, sk }: Key) => `${pk.length} ${pk}${sk}`;
    const ProjectionExpression = projectionOf(attributes);
    const request = {
      ConsistentRead: !mayLag,
      ProjectionExpression,
      ExpressionAttributeNames: namesIn(ProjectionExpression),
    };
    const getGroup = async (group: Key[]) => {
      let Keys = group.map(({ pk, sk }) => toStored({ pk, sk }));
      for (let fruitless = 0; Keys.length > 0; ) {
        if (fruitless === BATCH_GET_TRIES)
          throw new Error(`${this.name} keeps leaving keys of a batch read unprocessed`);
        if (fruitless > 0) await sleep(Math.random() * 10 * 2 ** fruitless);
        const RequestItems = { [this.name]: { ...request, Keys } };
        const { Responses, UnprocessedKeys } = await this.client.send(new BatchGetItemCommand({ RequestItems }));
        for (const item of (Responses?.[this.name] ?? []).map(fromStored)) found.set(nameOf(item), item);
        const left = UnprocessedKeys?.[this.name]?.Keys ?? [];
        fruitless = left.length === Keys.length ? fruitless + 1 : 0;
        Keys = left;
      }
    };
    await inParallel(groupsOf(keys, BATCH_GET_KEYS), getGroup, 4);
    return keys.map((key) => found.get(nameOf(key)) ?? null);
  }

  /** One page. `last` is the key to go on from, if there may be more. */
  async query(range: Range): Promise<{ items: Item[]; last: Item | null }> {
    const [pk, sk] = range.indexed ? [LIST_INDEX.partitionKey, LIST_INDEX.sortKey] : ["pk", "sk"];
    const [from, to] = range.between ?? [];
    const prefix = range.prefix || undefined;
    const bounds = prefix ? ` AND begins_with(#${sk}, :prefix)` : from ? ` AND #${sk} BETWEEN :from AND :to` : "";
    const KeyConditionExpression = `#${pk} = :partition${bounds}`;
    // The index holds little to leave out, and moto garbles a binary value that it projects twice.
    const ProjectionExpression = range.indexed ? undefined : projectionOf(range.attributes);
    const { Items = [], LastEvaluatedKey } = await this.client.send(
      new QueryCommand({
        TableName: this.name,
        IndexName: range.indexed ? LIST_INDEX.name : undefined,
        ConsistentRead: !range.indexed,
        KeyConditionExpression,
        ProjectionExpression,
        ExpressionAttributeNames: namesIn(KeyConditionExpression, ProjectionExpression),
        ExpressionAttributeValues: toStored({ partition: range.partition, prefix, from, to }, ":"),
        ExclusiveStartKey: range.after && toStored(range.after),
        ScanIndexForward: !range.descending,
        Limit: range.limit,
      }),
    );
    return { items: Items.map(fromStored), last: LastEvaluatedKey ? fromStored(LastEvaluatedKey) : null };
  }

  /** Every page of a range. `limit` is the size of a page. */
  async *pages(range: Range): AsyncGenerator<Item[]> {
    for (let { after } = range; ; ) {
      const { items, last } = await this.query({ ...range, after });
      yield items;
      if (!last) return;
      after = last;
    }
  }

  async all(range: Range): Promise<Item[]> {
    const items: Item[] = [];
    for await (const page of this.pages(range)) for (const item of page) items.push(item);
    return items;
  }

  /** False if the condition did not hold. That can be this very write, repeated after its answer was lost. */
  async put(item: Item, condition?: Condition): Promise<boolean> {
    try {
      await this.client.send(
        new PutItemCommand({
          TableName: this.name,
          Item: toStored(item),
          ConditionExpression: condition?.expression,
          ExpressionAttributeNames: namesIn(condition?.expression),
          ExpressionAttributeValues: condition?.values && toStored(condition.values, ":"),
        }),
      );
      return true;
    } catch (error) {
      if ((error as Error).name === "ConditionalCheckFailedException") return false;
      throw error;
    }
  }

  async delete({ pk, sk }: Key): Promise<void> {
    await this.client.send(new DeleteItemCommand({ TableName: this.name, Key: toStored({ pk, sk }) }));
  }
}

/** What reading and writing tables takes. */
export type Database = Pick<Services, "dynamo"> & {
  settings: Pick<Services["settings"], "jobsTable" | "reportsTable" | "accessTable">;
};

export function tableOf({ dynamo, settings }: Database, name: keyof typeof TABLES): Table {
  return new Table(dynamo, settings[TABLES[name].setting]);
}
