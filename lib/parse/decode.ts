import { asFault, BrokenPacking, LimitExceeded } from "./faults.ts";
import { decoderFor, isUtf16 } from "./text.ts";
import { type Chunks, PACKINGS, type Packing } from "./unpackers.ts";

export type { Chunks };

const MB = 1024 * 1024;
const MAX_UNPACKED_BYTES = 16 * 1024 * MB;
/** Real logs pack 10 to 50 times; gzip can reach 1,000. Small files may pack as well as they like. */
const MAX_PACKING_RATIO = 200;
const RATIO_FREE_BYTES = 64 * MB;
const TAR_HEADER_BYTES = 512;

/** The name that a file had before it was packed. */
export function unpackedName(path: string): string {
  return path.replace(/\.(gz|xz|zst|bz2)$/, "");
}

/** At least `length` bytes of the start, if there are as many, and the whole stream. An error waits in the stream. */
export async function peek(chunks: Chunks, length: number): Promise<[start: Buffer, all: Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  let failure: unknown;
  try {
    while (start.length < length) {
      const next = await iterator.next();
      if (next.done) break;
      start = Buffer.concat([start, next.value]);
    }
  } catch (error) {
    if (start.length === 0 || !(error instanceof BrokenPacking)) throw error;
    failure = error;
  }
  async function* all(): Chunks {
    try {
      yield start;
      if (failure) throw failure;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return [start, all()];
}

async function* unpacked(chunks: Chunks, { name, sliceBytes, unpack }: Packing): Chunks {
  let [packedBytes, unpackedBytes] = [0, 0];
  let readError: unknown;
  async function* slices(): Chunks {
    try {
      for await (const chunk of chunks) {
        for (let at = 0; at < chunk.length; at += sliceBytes) {
          packedBytes += Math.min(sliceBytes, chunk.length - at);
          yield chunk.subarray(at, at + sliceBytes);
        }
      }
    } catch (error) {
      readError = error;
      throw error;
    }
  }
  function count(chunk: Buffer): Buffer {
    unpackedBytes += chunk.length;
    if (unpackedBytes > MAX_UNPACKED_BYTES)
      throw new LimitExceeded("too-large", "Unpacks to more than the limit of 16 GB");
    if (unpackedBytes > RATIO_FREE_BYTES && unpackedBytes > packedBytes * MAX_PACKING_RATIO) {
      throw new LimitExceeded("too-large", `Unpacks to more than the limit of ${MAX_PACKING_RATIO} times its size`);
    }
    return chunk;
  }
  try {
    yield* unpack(slices(), count);
  } catch (error) {
    throw readError ?? asFault(name, error);
  }
}

async function* asUtf8(chunks: Chunks, decoder: ReturnType<typeof decoderFor>): Chunks {
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

export interface Decoded {
  chunks: Chunks;
  /** Offsets in `chunks` are not offsets in the file. */
  packed: boolean;
  /** Such as `gzip`. */
  packing: string | null;
  isTar: boolean;
}

function packingOf(start: Buffer): Packing | undefined {
  const hex = start.toString("hex", 0, 10);
  return PACKINGS.find(({ magic }) => magic.test(hex));
}

const isTar = (start: Buffer) => /^ustar( {2})?\0/.test(start.toString("latin1", 257, 265));

/** A file that begins so is no archive, and `decode` would leave it as it is. */
export function isPlain(start: Buffer): boolean {
  return !packingOf(start) && !isUtf16(start) && !isTar(start);
}

/** Undoes packing, which is told from the content, and turns UTF-16 into UTF-8. */
export async function decode(raw: Chunks): Promise<Decoded> {
  let [start, chunks] = await peek(raw, TAR_HEADER_BYTES);
  const packing = packingOf(start);
  if (packing) [start, chunks] = await peek(unpacked(chunks, packing), TAR_HEADER_BYTES);
  return {
    chunks: isUtf16(start) ? asUtf8(chunks, decoderFor(start)) : chunks,
    packed: isUtf16(start) || packing !== undefined,
    packing: packing?.name ?? null,
    isTar: isTar(start),
  };
}

/** Lets go of the file and the unpacker behind a stream that was peeked at. */
export async function close(chunks: Chunks): Promise<void> {
  for await (const _ of chunks) return;
}
