import type { AttributeValue, BatchGetItemInput, PutItemInput, QueryInput } from "@aws-sdk/client-dynamodb";
import type { Services } from "../../lib/service/services.ts";
import { LIST_INDEX } from "../../lib/service/store/schema.ts";

type Item = Record<string, AttributeValue>;

const NO_USE = { writeUnits: 0, readUnits: 0, s3Gets: 0, s3Lists: 0, s3BytesRead: 0, sqsSends: 0 };
export type Use = typeof NO_USE;

interface Stored {
  bytes: number;
  /** Its entry in the index: where it is, what it holds, and its size. */
  listed: { place: string; content: string; bytes: number } | null;
}

const INDEXED = ["pk", "sk", LIST_INDEX.partitionKey, LIST_INDEX.sortKey, ...LIST_INDEX.attributes];

function sizeOf(item: Item, names = Object.keys(item)): number {
  const valueBytes = ({ S, N, B }: AttributeValue) =>
    N ? 1 + Math.ceil(N.length / 2) : (B?.length ?? Buffer.byteLength(S ?? ""));
  return names.reduce((sum, name) => sum + (item[name] ? name.length + valueBytes(item[name]) : 0), 0);
}

function storedOf(item: Item): Stored {
  const place = item.listPk && `${item.listPk.S} ${item.listSk?.S}`;
  const content = item.listed?.S ?? Buffer.from(item.listed?.B ?? []).toString("latin1");
  return { bytes: sizeOf(item), listed: place ? { place, content, bytes: sizeOf(item, INDEXED) } : null };
}

const writeUnits = (bytes: number) => Math.max(1, Math.ceil(bytes / 1024));
const readUnits = (bytes: number) => Math.max(1, Math.ceil(bytes / 4096));

function indexUnits(before: Stored["listed"] | undefined, after: Stored["listed"] | undefined): number {
  if (before && after && before.place === after.place) {
    return before.content === after.content ? 0 : writeUnits(Math.max(before.bytes, after.bytes));
  }
  return (before ? writeUnits(before.bytes) : 0) + (after ? writeUnits(after.bytes) : 0);
}

/**
 * Prices the real requests of a service's clients by DynamoDB's rules: a write by the larger of the old and the new
 * item, even if its condition fails; an index entry that moves as two writes; a read by whole items, whatever it
 * projects. It must be attached before the first write.
 */
export class Meter {
  private use = { ...NO_USE };
  private readonly items = new Map<string, Stored>();

  constructor({ dynamo, s3, sqs }: Services) {
    const watch =
      <Args extends { input: object }, Result extends { output: object }>(
        next: (args: Args) => Promise<Result>,
        { commandName = "" }: { commandName?: string },
      ) =>
      async (args: Args) => {
        let output: object | null = null;
        try {
          const result = await next(args);
          output = result.output;
          return result;
        } finally {
          this.count(commandName.replace(/Command$/, ""), args.input, output);
        }
      };
    dynamo.middlewareStack.add(watch, { step: "initialize" });
    s3.middlewareStack.add(watch, { step: "initialize" });
    sqs.middlewareStack.add(watch, { step: "initialize" });
  }

  /** With the 100 bytes that DynamoDB adds to each item and index entry. */
  get storedBytes(): number {
    let sum = 0;
    for (const { bytes, listed } of this.items.values()) sum += bytes + 100 + (listed ? listed.bytes + 100 : 0);
    return sum;
  }

  async during(work: () => Promise<unknown>): Promise<Use> {
    this.use = { ...NO_USE };
    await work();
    return { ...this.use };
  }

  private count(command: string, input: object, output: object | null): void {
    const { TableName = "", Item, Key } = input as Partial<PutItemInput> & { Key?: Item };
    const nameOf = (key: Item | undefined, table = TableName) => `${table} ${key?.pk?.S} ${key?.sk?.S}`;
    const bytesOf = (key: Item | undefined, table?: string) => this.items.get(nameOf(key, table))?.bytes ?? 0;
    if (command === "PutItem" || command === "DeleteItem") {
      const name = nameOf(Item ?? Key);
      const [before, after] = [this.items.get(name), Item && storedOf(Item)];
      this.use.writeUnits += writeUnits(Math.max(before?.bytes ?? 0, after?.bytes ?? 0));
      if (!output) return;
      this.use.writeUnits += indexUnits(before?.listed, after?.listed);
      if (after) this.items.set(name, after);
      else this.items.delete(name);
    } else if (command === "GetItem") {
      this.use.readUnits += readUnits(bytesOf(Key));
    } else if (command === "BatchGetItem") {
      for (const [table, { Keys = [], ConsistentRead }] of Object.entries(
        (input as BatchGetItemInput).RequestItems ?? {},
      )) {
        for (const key of Keys) this.use.readUnits += readUnits(bytesOf(key, table)) * (ConsistentRead ? 1 : 0.5);
      }
    } else if (command === "Query") {
      const { IndexName, ConsistentRead } = input as QueryInput;
      const sizeIn = (key: Item) => (IndexName ? (this.items.get(nameOf(key))?.listed?.bytes ?? 0) : bytesOf(key));
      const bytes = ((output as { Items?: Item[] } | null)?.Items ?? []).reduce((sum, key) => sum + sizeIn(key), 0);
      this.use.readUnits += readUnits(bytes) * (ConsistentRead ? 1 : 0.5);
    } else if (command === "GetObject" || command === "HeadObject") {
      this.use.s3Gets++;
      if (command === "GetObject")
        this.use.s3BytesRead += (output as { ContentLength?: number } | null)?.ContentLength ?? 0;
    } else if (command === "ListObjectsV2") {
      this.use.s3Lists++;
    } else if (command === "SendMessageBatch" || command === "GetQueueAttributes") {
      this.use.sqsSends++;
    } else {
      throw new Error(`The meter has no price for ${command}`);
    }
  }
}
