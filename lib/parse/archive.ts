import { posix } from "node:path";
import type { KnownFormat } from "../core/system.ts";
import { type Chunks, close, decode } from "./decode.ts";
import { formatOf } from "./detect.ts";
import { asFault, isFault, LimitExceeded } from "./faults.ts";
import { webStream } from "./unpackers.ts";

/** Jobs leave archives of data beside their logs, and unpacking all of those would take hours. */
const FIRST_LOG_WITHIN_BYTES = 64 * 2 ** 20;
const MAX_NESTING = 3;

export interface Archive {
  path: string;
  chunks: Chunks;
  /** The user asked for this file, so it is read to its end even if it begins with other things than logs. */
  named?: boolean;
}

export interface Member {
  /** The archive's path, as if it were a folder, and then the member's own. */
  path: string;
  modified: number;
  size: number;
  /** Unpacked and in UTF-8. It must be read before the next member is asked for. */
  chunks: Chunks;
}

class HoldsNoLog extends Error {}

async function* tarMembers(archivePath: string, chunks: Chunks): AsyncGenerator<Member> {
  const { createTarDecoder } = await import("modern-tar");
  const source = chunks[Symbol.asyncIterator]();
  let readError: unknown;
  const next = () =>
    source.next().catch((error: unknown) => {
      readError = error;
      // Ending the input, where an error would discard it, lets the members before the damage through.
      return { done: true as const, value: undefined };
    });
  async function* bytesOf(body: ReadableStream<Uint8Array>): Chunks {
    try {
      for await (const chunk of body) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    } catch (error) {
      throw readError ?? asFault("tar", error);
    }
  }
  try {
    for await (const { header, body } of webStream(next).pipeThrough(createTarDecoder({ strict: true }))) {
      // Joining to the root first drops any `..`. macOS adds a `._name` for each file's attributes.
      const path = archivePath + posix.join("/", header.name);
      if (header.type === "file" && !posix.basename(path).startsWith("._")) {
        const modified = Math.floor((header.mtime?.getTime() ?? 0) / 1000);
        yield { path, modified, size: header.size, chunks: bytesOf(body) };
      }
      if (!body.locked) await body.cancel().catch(() => {});
    }
  } catch (error) {
    throw readError ?? asFault("tar", error);
  } finally {
    await source.return?.();
  }
  if (readError) throw readError;
}

async function* failing(error: unknown): Chunks {
  yield Promise.reject(error);
}

/** `known` is undefined if the member cannot be unpacked. Reading `chunks` then says why. */
async function examined(formats: readonly KnownFormat[], { chunks, path }: Member) {
  try {
    const decoded = await decode(chunks);
    return { ...decoded, known: undefined, ...(decoded.isTar ? {} : await formatOf(formats, decoded.chunks, path)) };
  } catch (error) {
    if (!isFault(error)) throw error;
    return { chunks: failing(error), isTar: false, known: undefined };
  }
}

/** The members of a tar archive, and of archives within it, that some format claims or that cannot be unpacked. */
export async function* logsIn(formats: readonly KnownFormat[], archive: Archive, depth = 1): AsyncGenerator<Member> {
  if (depth > MAX_NESTING) throw new LimitExceeded("too-large", `Holds archives more than ${MAX_NESTING} deep`);
  let hasLog = archive.named === true;
  async function* untilGivenUp(): Chunks {
    let bytes = 0;
    for await (const chunk of archive.chunks) {
      if (!hasLog && bytes > FIRST_LOG_WITHIN_BYTES) throw new HoldsNoLog();
      bytes += chunk.length;
      yield chunk;
    }
  }
  try {
    for await (const member of tarMembers(archive.path, untilGivenUp())) {
      const { chunks, isTar, known } = await examined(formats, member);
      if (isTar) {
        for await (const inner of logsIn(formats, { ...archive, path: member.path, chunks }, depth + 1)) {
          hasLog = true;
          yield inner;
        }
      } else if (known === null) await close(chunks);
      else {
        hasLog ||= known !== undefined && !known.format.supporting;
        yield { ...member, chunks };
      }
    }
  } catch (error) {
    if (!(error instanceof HoldsNoLog)) throw error;
  }
}
