import { createHash } from "node:crypto";
import type { Blobs } from "./blobs.ts";

const MAX_EXTENTS = 64;

interface Extent {
  blob: string;
  start: number;
  length: number;
}

/** The bytes of an object or a part. A copy shares its source's blobs, so an append writes only what is new. */
export type Content = Extent[];

export function sizeOf(content: Content): number {
  return content.reduce((sum, { length }) => sum + length, 0);
}

/** The bytes from `start` up to, and without, `end`. */
export function slice(content: Content, start: number, end: number): Content {
  const sliced: Content = [];
  let offset = 0;
  for (const extent of content) {
    const from = Math.max(start - offset, 0);
    const to = Math.min(end - offset, extent.length);
    if (from < to) sliced.push({ blob: extent.blob, start: extent.start + from, length: to - from });
    offset += extent.length;
  }
  return sliced;
}

/** Keeps a blob for as long as an object, a part or a reader holds it. */
export class Contents {
  readonly #holders = new Map<string, number>();
  readonly #blobs: Blobs;

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  /** The caller holds the content that is returned. */
  async write(body: AsyncIterable<Buffer>): Promise<{ content: Content; md5: string }> {
    const hash = createHash("md5");
    async function* hashed() {
      for await (const chunk of body) {
        hash.update(chunk);
        yield chunk;
      }
    }
    const content = [{ ...(await this.#blobs.write(hashed())), start: 0 }];
    return { content: this.hold(content), md5: hash.digest("hex") };
  }

  async *read(content: Content): AsyncGenerator<Buffer> {
    for (const { blob, start, length } of content) if (length > 0) yield* this.#blobs.read(blob, start, length);
  }

  async md5(content: Content): Promise<string> {
    const hash = createHash("md5");
    for await (const chunk of this.read(content)) hash.update(chunk);
    return hash.digest("hex");
  }

  /** The same bytes in few extents, which the caller holds. The long extents at the start stay as they are. */
  async compact(content: Content): Promise<Content> {
    if (content.length <= MAX_EXTENTS) return this.hold(content);
    let kept = 0;
    while (kept < MAX_EXTENTS / 2 && (content[kept]?.length ?? 0) > sizeOf(content.slice(kept + 1))) kept++;
    const tail = await this.write(this.read(content.slice(kept)));
    return [...this.hold(content.slice(0, kept)), ...tail.content];
  }

  hold(content: Content): Content {
    for (const { blob } of content) this.#holders.set(blob, (this.#holders.get(blob) ?? 0) + 1);
    return content;
  }

  release(content: Content): void {
    for (const { blob } of content) {
      const holders = (this.#holders.get(blob) ?? 0) - 1;
      if (holders > 0) this.#holders.set(blob, holders);
      else {
        this.#holders.delete(blob);
        // A blob that cannot be removed now goes at the next start.
        this.#blobs.remove(blob).catch(() => {});
      }
    }
  }

  /** Removes what a crash left of unfinished uploads. */
  async removeUnheld(): Promise<void> {
    for (const blob of await this.#blobs.list()) if (!this.#holders.has(blob)) await this.#blobs.remove(blob);
  }
}
