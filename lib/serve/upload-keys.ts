import { createHmac, randomBytes } from "node:crypto";
import {
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
} from "@aws-sdk/client-dynamodb";
import { PARTITION_KEY, SORT_KEY } from "../service/store/schema.ts";
import type { Signer } from "./aws/endpoint.ts";
import type { Credentials } from "./clients.ts";
import { TABLE_NAMES } from "./names.ts";

const TableName = TABLE_NAMES.accessTable;
const PARTITION = { S: "upload-key" };
const KEY_ID = /^JT[\dA-F]{18}$/;

/** The tables of a running service, and the key of its folder. */
export interface KeyStore {
  dynamo: DynamoDBClient;
  credentials: Credentials;
}

export interface UploadKey {
  accessKeyId: string;
  host: string;
  created: number;
}

export function newCredentials(): Credentials {
  return { accessKeyId: newKeyId(), secretAccessKey: randomBytes(20).toString("hex") };
}

/** A key that the S3 endpoint confines to `logs/<host>/`. */
export async function createUploadKey(store: KeyStore, host: string): Promise<Credentials> {
  if (!host || host.includes("/")) throw new Error(`A host's name cannot be empty or hold a slash: "${host}"`);
  const accessKeyId = newKeyId();
  const fields = { format: { N: "1" }, host: { S: host }, created: { N: String(Math.floor(Date.now() / 1000)) } };
  await store.dynamo.send(new PutItemCommand({ TableName, Item: { ...itemKey(accessKeyId), ...fields } }));
  return { accessKeyId, secretAccessKey: secretOf(store, accessKeyId) };
}

export async function listUploadKeys({ dynamo }: KeyStore): Promise<UploadKey[]> {
  const query = {
    KeyConditionExpression: `${PARTITION_KEY} = :keys`,
    ExpressionAttributeValues: { ":keys": PARTITION },
  };
  const keys: UploadKey[] = [];
  for await (const { Items = [] } of paginateQuery({ client: dynamo }, { TableName, ...query })) {
    for (const item of Items) {
      keys.push({ accessKeyId: item[SORT_KEY]?.S ?? "", host: item.host?.S ?? "", created: Number(item.created?.N) });
    }
  }
  return keys;
}

/** False if there was no such key. */
export async function revokeUploadKey({ dynamo }: KeyStore, accessKeyId: string): Promise<boolean> {
  const command = new DeleteItemCommand({ TableName, Key: itemKey(accessKeyId), ReturnValues: "ALL_OLD" });
  return KEY_ID.test(accessKeyId) && (await dynamo.send(command)).Attributes !== undefined;
}

export async function findSigner(store: KeyStore, accessKeyId: string): Promise<Signer | undefined> {
  if (accessKeyId === store.credentials.accessKeyId) return { secret: store.credentials.secretAccessKey, host: null };
  if (!KEY_ID.test(accessKeyId)) return undefined;
  const { Item } = await store.dynamo.send(new GetItemCommand({ TableName, Key: itemKey(accessKeyId) }));
  return Item?.host?.S ? { secret: secretOf(store, accessKeyId), host: Item.host.S } : undefined;
}

/** Checking a signature takes the secret itself, so it is derived from the folder's and the table holds none. */
function secretOf({ credentials }: KeyStore, accessKeyId: string): string {
  return createHmac("sha256", credentials.secretAccessKey).update(accessKeyId).digest("hex").slice(0, 40);
}

function newKeyId(): string {
  return `JT${randomBytes(9).toString("hex").toUpperCase()}`;
}

function itemKey(accessKeyId: string) {
  return { [PARTITION_KEY]: PARTITION, [SORT_KEY]: { S: accessKeyId } };
}
