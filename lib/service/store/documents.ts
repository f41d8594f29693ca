import { randomUUID } from "node:crypto";
import { inParallel } from "../../util/concurrency.ts";
import { pack, unpack } from "./pack.ts";
import type { Condition, Item, Key, Table, Value } from "./table.ts";

/**
 * Stored with every document. Raise it in a release that changes the stored form, or what the same facts add to totals
 * or list rows: entities of a lower format are then refilled in the background.
 */
export const FORMAT_VERSION = 2;

/** An item holds 400 KB, and a body shares it with keys and a list entry. Moto counts the body's base64. */
const PART_BYTES = 280 * 1024;

/** Which write of a key this is. Enough to replace it, without its body. */
export interface Revision {
  key: Key;
  /** Rises with every write and is never used twice, so a slow writer cannot mistake a later state for its own. */
  version: number;
  /** `<id>/<parts>` when the body is too large for one item and lies in items of its own. */
  spill: string | null;
}

export interface Document<Body> extends Revision {
  format: number;
  body: Body;
}

/** Plain attributes beside the body, for the index and for reads that do not need the body. */
export type Attributes = Record<string, Value | undefined>;

function spillKeys(spill: string): Key[] {
  const [id, parts] = spill.split("/");
  return Array.from({ length: Number(parts) }, (_, part) => ({ pk: `spill/${id}/${part}`, sk: "part" }));
}

function spillOf(item: Item | null): string | null {
  return typeof item?.spill === "string" ? item.spill : null;
}

function checkFormat(item: Item): void {
  if (Number(item.format) <= FORMAT_VERSION) return;
  throw new Error(`${item.pk} is stored in format ${item.format}, which needs a newer jobtrail`);
}

/** JSON of any size under one key, replaced only by a writer that has seen what it replaces. */
export class Documents<Body> {
  constructor(readonly table: Table) {}

  async get(key: Key): Promise<Document<Body> | null> {
    return this.open(await this.table.get(key));
  }

  async getMany(keys: readonly Key[]): Promise<(Document<Body> | null)[]> {
    return this.openAll(await this.table.getMany(keys));
  }

  async openAll(items: readonly (Item | null)[]): Promise<(Document<Body> | null)[]> {
    return inParallel(items, (item) => this.open(item), 4);
  }

  /** The document of an item that was read whole. */
  async open(item: Item | null): Promise<Document<Body> | null> {
    if (!item) return null;
    checkFormat(item);
    const revision = {
      key: { pk: item.pk, sk: item.sk },
      version: Number(item.version),
      spill: spillOf(item),
      format: Number(item.format),
    };
    if (revision.spill === null) return { ...revision, body: unpack(item.body as Uint8Array) };
    const parts = await this.table.getMany(spillKeys(revision.spill));
    if (parts.every((part) => part !== null)) {
      return { ...revision, body: unpack(Buffer.concat(parts.map((part) => part.body as Uint8Array))) };
    }
    // A writer has replaced the document since the item was read, and deleted its old parts.
    const newer = await this.table.get(item);
    if (spillOf(newer) === revision.spill) throw new Error(`A part of ${item.pk} ${item.sk} is missing`);
    return this.open(newer);
  }

  /**
   * Writes only if the key still holds `previous`, or nothing when that is null. Null if it does not, which can also
   * mean that this write landed and its answer was lost: read again to know.
   */
  async write(
    key: Key,
    previous: Revision | null,
    body: Body,
    attributes: Attributes = {},
    version = (previous?.version ?? 0) + 1,
  ): Promise<Document<Body> | null> {
    const packed = pack(body);
    const spill = packed.length > PART_BYTES ? await this.writeParts(packed, attributes.expires) : null;
    const unchanged: Condition = previous
      ? { expression: "#version = :version", values: { version: previous.version } }
      : { expression: "attribute_not_exists(#pk)" };
    const content = spill === null ? { body: packed } : { spill };
    const item = { ...attributes, ...content, pk: key.pk, sk: key.sk, version, format: FORMAT_VERSION };
    const written = await this.table.put(item, unchanged);
    // The previous parts are unused whichever write won. So are ours if we lost, unless we lost to our own retry.
    if (previous?.spill) await this.deleteParts(previous.spill);
    if (!written && spill !== null && spillOf(await this.table.get(key)) !== spill) await this.deleteParts(spill);
    return written ? { key, version, spill, format: FORMAT_VERSION, body } : null;
  }

  private async writeParts(packed: Buffer, expires: Value | undefined): Promise<string> {
    const spill = `${randomUUID()}/${Math.ceil(packed.length / PART_BYTES)}`;
    const writePart = ([part, key]: [number, Key]) =>
      this.table.put({ ...key, expires, body: packed.subarray(part * PART_BYTES, (part + 1) * PART_BYTES) });
    await inParallel([...spillKeys(spill).entries()], writePart, 4);
    return spill;
  }

  private async deleteParts(spill: string): Promise<void> {
    await inParallel(spillKeys(spill), (key) => this.table.delete(key), 4);
  }
}
