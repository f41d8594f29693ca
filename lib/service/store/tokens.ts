import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { Documents } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

export interface Token {
  /** Public: it names the token in lists and logs. */
  id: string;
  name: string;
  /** Null allows every host. */
  hosts: string[] | null;
  created: number;
  expires: number | null;
  revoked: number | null;
}

/** The secret has 256 random bits, so a plain hash is enough to keep it. */
type StoredToken = Token & { hash: string };

const PARTITION = "tokens";
const SHAPE = /^jt_([0-9a-f]{12})_[\w-]{43}$/;

function documentsOf(database: Database): Documents<StoredToken> {
  return new Documents(tableOf(database, "access"));
}

function hashOf(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}

function withoutHash({ hash: _hash, ...token }: StoredToken): Token {
  return token;
}

/** `secret` is what a client sends. It is not stored, and cannot be shown again. */
export async function createToken(
  database: Database,
  wanted: Pick<Token, "name" | "hosts" | "created" | "expires">,
): Promise<{ secret: string; token: Token }> {
  for (;;) {
    const token: Token = { id: randomBytes(6).toString("hex"), ...wanted, revoked: null };
    const secret = `jt_${token.id}_${randomBytes(32).toString("base64url")}`;
    const stored = { ...token, hash: hashOf(secret).toString("hex") };
    if (await documentsOf(database).write({ pk: PARTITION, sk: token.id }, null, stored)) return { secret, token };
  }
}

/** Null unless the secret is that of a token that is neither revoked nor expired. */
export async function verifyToken(database: Database, secret: string, now: number): Promise<Token | null> {
  const id = SHAPE.exec(secret)?.[1];
  const stored = id && (await documentsOf(database).get({ pk: PARTITION, sk: id }))?.body;
  if (!stored || !timingSafeEqual(hashOf(secret), Buffer.from(stored.hash, "hex"))) return null;
  return stored.revoked === null && now < (stored.expires ?? Infinity) ? withoutHash(stored) : null;
}

export async function listTokens(database: Database): Promise<Token[]> {
  const documents = documentsOf(database);
  const all = await documents.openAll(await documents.table.all({ partition: PARTITION }));
  return all.flatMap((document) => (document ? withoutHash(document.body) : []));
}

/** Null if there is no such token. */
export async function revokeToken(database: Database, id: string, now: number): Promise<Token | null> {
  for (;;) {
    const stored = await documentsOf(database).get({ pk: PARTITION, sk: id });
    if (!stored || stored.body.revoked !== null) return stored && withoutHash(stored.body);
    await documentsOf(database).write(stored.key, stored, { ...stored.body, revoked: now });
  }
}
