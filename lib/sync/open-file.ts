import { constants, type FileHandle, open } from "node:fs/promises";
import type { Chunks } from "../parse/decode.ts";

const CHUNK_BYTES = 256 * 1024;

/** The file was cut short or rewritten while it was being read. */
export class FileChanged extends Error {}

/** A file as it was when opened: bytes added later wait for the next run, and a rename changes nothing. */
export class OpenFile {
  private constructor(
    private readonly handle: FileHandle,
    readonly size: number,
    readonly modifiedMs: number,
  ) {}

  static async use<T>(path: string, use: (file: OpenFile) => Promise<T>): Promise<T> {
    // Without O_NONBLOCK, a pipe that has taken the file's place would block for ever.
    const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const { size, mtimeMs } = await handle.stat();
      return await use(new OpenFile(handle, size, mtimeMs));
    } finally {
      await handle.close();
    }
  }

  async *chunks(): Chunks {
    for (let at = 0; at < this.size; ) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.size - at));
      const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, at);
      if (bytesRead === 0) throw new FileChanged("it was cut short while it was being read");
      at += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
}
