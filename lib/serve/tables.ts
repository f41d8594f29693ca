import { EXPIRY_ATTRIBUTE, LIST_INDEX, PARTITION_KEY, SORT_KEY, TABLES } from "../service/store/schema.ts";
import type { Reply } from "./aws/reply.ts";
import type { Database } from "./database.ts";
import { dynalite, type TableDescription } from "./dynalite.ts";
import { TABLE_NAMES } from "./names.ts";
import { TableStore } from "./table-store.ts";

const OPERATIONS = [
  "BatchGetItem",
  "BatchWriteItem",
  "DeleteItem",
  "DescribeTable",
  "GetItem",
  "PutItem",
  "Query",
  "Scan",
  "UpdateItem",
];

/** DynamoDB's JSON protocol, answered by dynalite in this process. It has no port, as it checks no credentials. */
export class Tables {
  readonly #store: TableStore;
  readonly #operations = new Map(
    OPERATIONS.map((operation) => {
      const file = operation.charAt(0).toLowerCase() + operation.slice(1);
      return [`DynamoDB_20120810.${operation}`, { run: dynalite().action(file), rules: dynalite().rules(file) }];
    }),
  );

  constructor(database: Database) {
    const tables = Object.values(TABLES).map((table) => describe(TABLE_NAMES[table.setting], table.hasListIndex));
    this.#store = new TableStore(database, tables);
  }

  /** DynamoDB's time to live, which dynalite lacks. An item that was given longer in the meantime stays. */
  async deleteExpired(now: number, hasTime = () => true): Promise<void> {
    for await (const { TableName, Key, expires } of this.#store.expiredBy(now)) {
      if (!hasTime()) return;
      const condition = {
        ConditionExpression: "#expires = :expires",
        ExpressionAttributeNames: { "#expires": EXPIRY_ATTRIBUTE },
        ExpressionAttributeValues: { ":expires": { N: expires } },
      };
      await this.answer("DynamoDB_20120810.DeleteItem", JSON.stringify({ TableName, Key, ...condition }));
    }
  }

  async answer(target: string, body: string): Promise<Reply> {
    const operation = this.#operations.get(target);
    if (!operation) return reply(400, { __type: "com.amazon.coral.service#UnknownOperationException" });
    try {
      const { validations } = dynalite();
      const input = validations.checkTypes(JSON.parse(body), operation.rules.types);
      validations.checkValidations(input, operation.rules.types, operation.rules.custom, this.#store);
      const output = await new Promise((resolve, reject) => {
        operation.run(this.#store, input, (error, value) => (error ? reject(error) : resolve(value)));
      });
      return reply(200, output);
    } catch (error) {
      if (isLimitExceeded(error)) return reply(error.statusCode, error.body);
      if (error instanceof SyntaxError)
        return reply(400, { __type: "com.amazon.coral.service#SerializationException" });
      const message = error instanceof Error ? error.message : String(error);
      return reply(500, { __type: "com.amazonaws.dynamodb.v20120810#InternalServerError", message });
    }
  }
}

function isLimitExceeded(error: unknown): error is { statusCode: number; body: object } {
  return typeof error === "object" && error !== null && "statusCode" in error;
}

function reply(status: number, body: unknown): Reply {
  return { status, headers: { "content-type": "application/x-amz-json-1.0" }, body: JSON.stringify(body) };
}

function describe(name: string, hasListIndex: boolean): TableDescription {
  const keySchema = (partitionKey: string, sortKey: string) => [
    { AttributeName: partitionKey, KeyType: "HASH" },
    { AttributeName: sortKey, KeyType: "RANGE" },
  ];
  const keys = [PARTITION_KEY, SORT_KEY, ...(hasListIndex ? [LIST_INDEX.partitionKey, LIST_INDEX.sortKey] : [])];
  const listIndex = {
    IndexName: LIST_INDEX.name,
    IndexStatus: "ACTIVE",
    KeySchema: keySchema(LIST_INDEX.partitionKey, LIST_INDEX.sortKey),
    Projection: { ProjectionType: "INCLUDE", NonKeyAttributes: [...LIST_INDEX.attributes] },
  };
  return {
    TableName: name,
    TableStatus: "ACTIVE",
    KeySchema: keySchema(PARTITION_KEY, SORT_KEY),
    AttributeDefinitions: keys.map((key) => ({ AttributeName: key, AttributeType: "S" })),
    ...(hasListIndex && { GlobalSecondaryIndexes: [listIndex] }),
  };
}
