import { BrokenPacking, LimitExceeded } from "./faults.ts";
import { decoderFor } from "./text.ts";

/** A chunk may be overwritten once the next one is asked for. */
export type Chunks = AsyncIterable<Buffer>;

const MB = 1024 * 1024;
const MAX_UNPACKED_BYTES = 16 * 1024 * MB;
/** Real logs pack 10 to 50 times; gzip can reach 1,000. Small files may pack as well as they like. */
const MAX_PACKING_RATIO = 200;
const RATIO_FREE_BYTES = 64 * MB;
/** Bounds what one write can unpack to. */
const GUNZIP_SLICE_BYTES = 16 * 1024;

async function peek(chunks: Chunks): Promise<[start: Buffer, all: Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < 2) {
    const next = await iterator.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* all(): Chunks {
    try {
      yield start;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return [start, all()];
}

/** Driven by hand, as a piped stream drops what it has already unpacked when it meets damage. */
async function* gunzipped(chunks: Chunks): Chunks {
  const gunzip = (await import("node:zlib")).createGunzip({ chunkSize: 256 * 1024 });
  const unpacked: Buffer[] = [];
  let unpackedBytes = 0;
  let failure: Error | undefined;
  let ended = false;
  let wake = () => {};
  gunzip.on("data", (chunk: Buffer) => {
    unpacked.push(chunk);
    unpackedBytes += chunk.length;
  });
  gunzip.on("error", (error) => {
    failure = error;
    wake();
  });
  gunzip.on("end", () => {
    ended = true;
    wake();
  });

  async function* step(slice: Buffer | null): Chunks {
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (slice) gunzip.write(slice, (error) => error || resolve());
      else gunzip.end();
    });
    if (unpackedBytes > MAX_UNPACKED_BYTES)
      throw new LimitExceeded("too-large", "Unpacks to more than the limit of 16 GB");
    if (unpackedBytes > RATIO_FREE_BYTES && unpackedBytes > gunzip.bytesWritten * MAX_PACKING_RATIO) {
      throw new LimitExceeded("too-large", `Unpacks to more than the limit of ${MAX_PACKING_RATIO} times its size`);
    }
    yield* unpacked.splice(0);
    if (failure) throw new BrokenPacking(`The gzip data is damaged or cut short (${failure.message})`);
  }

  try {
    let seen = 0;
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += GUNZIP_SLICE_BYTES) {
        const slice = chunk.subarray(at, at + GUNZIP_SLICE_BYTES);
        if (!ended && gunzip.bytesWritten === seen) yield* step(slice);
        // zlib takes a NUL after a member for padding, and stops there without a word.
        const unused = slice.subarray(Math.max(0, gunzip.bytesWritten - seen));
        seen += slice.length;
        if (unused.some((byte) => byte !== 0)) {
          if (!ended) yield* step(null);
          throw new BrokenPacking("The gzip data is damaged (more follows a run of NUL bytes)");
        }
      }
    }
    if (!ended) yield* step(null);
  } finally {
    gunzip.destroy();
  }
}

async function* asUtf8(chunks: Chunks, decoder: ReturnType<typeof decoderFor>): Chunks {
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** Undoes gzip and UTF-16. `packed` says that offsets in the result are not offsets in the file. */
export async function decode(raw: Chunks): Promise<{ chunks: Chunks; packed: boolean }> {
  let [start, chunks] = await peek(raw);
  const gzipped = start.toString("hex", 0, 2) === "1f8b";
  if (gzipped) [start, chunks] = await peek(gunzipped(chunks));
  const decoder = decoderFor(start);
  return decoder.encoding === "utf-8" ? { chunks, packed: gzipped } : { chunks: asUtf8(chunks, decoder), packed: true };
}
