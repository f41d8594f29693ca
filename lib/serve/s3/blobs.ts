import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, readdir, rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { privateFolder } from "../database.ts";

/** Uploads stop short of filling the disk, so that the tables have room to take in what was accepted. */
const RESERVED_BYTES = 32 * 1024 * 1024;
const BYTES_BETWEEN_SPACE_CHECKS = 4 * 1024 * 1024;

/** Runs of bytes that never change, under random names: a key is never used as a path. */
export interface Blobs {
  /** Resolves once the bytes are on disk, and leaves nothing behind if `body` throws. */
  write(body: AsyncIterable<Buffer>): Promise<{ blob: string; length: number }>;
  read(blob: string, start: number, length: number): AsyncIterable<Buffer>;
  remove(blob: string): Promise<void>;
  list(): Promise<string[]>;
}

export async function diskBlobs(path: string): Promise<Blobs> {
  const folder = await privateFolder(path);
  const remove = (blob: string) => rm(join(folder, blob), { force: true });
  const checkSpace = async () => {
    const { bavail, bsize, blocks } = await statfs(folder);
    // Some network file systems report no size at all.
    if (blocks > 0 && bavail * bsize < RESERVED_BYTES) throw new Error(`ENOSPC: under 32 MiB are free for ${folder}`);
  };
  return {
    async write(body) {
      const blob = randomUUID();
      let length = 0;
      async function* counted() {
        let checkedAt = 0;
        for await (const chunk of body) {
          length += chunk.length;
          if (length - checkedAt > BYTES_BETWEEN_SPACE_CHECKS) {
            checkedAt = length;
            await checkSpace();
          }
          yield chunk;
        }
      }
      await checkSpace();
      const file = await open(join(folder, blob), "wx", 0o600);
      try {
        await writeFile(file, counted());
        await Promise.all([file.datasync(), syncFolder(folder)]);
        return { blob, length };
      } catch (error) {
        await remove(blob);
        throw error;
      } finally {
        await file.close();
      }
    },
    read: (blob, start, length) =>
      createReadStream(join(folder, blob), { start, end: start + length - 1, highWaterMark: 256 * 1024 }),
    remove,
    list: () => readdir(folder),
  };
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

export function memoryBlobs(): Blobs {
  const blobs = new Map<string, Buffer>();
  return {
    async write(body) {
      const chunks: Buffer[] = [];
      for await (const chunk of body) chunks.push(chunk);
      const blob = randomUUID();
      const bytes = Buffer.concat(chunks);
      blobs.set(blob, bytes);
      return { blob, length: bytes.length };
    },
    async *read(blob, start, length) {
      const bytes = blobs.get(blob);
      if (!bytes) throw new Error(`The blob ${blob} is gone`);
      yield bytes.subarray(start, start + length);
    },
    remove: async (blob) => void blobs.delete(blob),
    list: async () => [...blobs.keys()],
  };
}
