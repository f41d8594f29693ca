/** A chunk may be overwritten once the next one is asked for. */
export type Chunks = AsyncIterable<Buffer>;

/** `count` is told of each unpacked chunk as soon as it exists, and throws past a limit. */
type Unpacker = (packed: Chunks, count: (chunk: Buffer) => Buffer) => Chunks;

export interface Packing {
  name: string;
  /** Matches the file's first bytes, in hexadecimal. */
  magic: RegExp;
  /** The most that is given at once, which bounds what one step can unpack to. */
  sliceBytes: number;
  unpack: Unpacker;
}

/** Driven by hand, as a piped stream drops what it has already unpacked when it meets damage. */
const gzip: Unpacker = async function* (slices, count) {
  const gunzip = (await import("node:zlib")).createGunzip({ chunkSize: 256 * 1024 });
  const unpacked: Buffer[] = [];
  let failure: Error | undefined;
  let ended = false;
  let wake = () => {};
  gunzip.on("data", (chunk: Buffer) => unpacked.push(chunk));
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
    yield* unpacked.splice(0).map(count);
    if (failure) throw failure;
  }

  try {
    let seen = 0;
    for await (const slice of slices) {
      if (!ended && gunzip.bytesWritten === seen) yield* step(slice);
      // zlib takes a NUL after a member for padding, and stops there without a word.
      const unused = slice.subarray(Math.max(0, gunzip.bytesWritten - seen));
      seen += slice.length;
      if (unused.some((byte) => byte !== 0)) {
        if (!ended) yield* step(null);
        throw new Error("more follows a run of NUL bytes");
      }
    }
    if (!ended) yield* step(null);
  } finally {
    gunzip.destroy();
  }
};

/** For a decoder that calls back during `write`. What it unpacked before it failed is still given. */
async function* written(slices: Chunks, unpacked: Buffer[], write: (slice: Buffer | null) => void): Chunks {
  try {
    for await (const slice of slices) {
      write(Buffer.from(slice));
      yield* unpacked.splice(0);
    }
    write(null);
  } catch (error) {
    yield* unpacked.splice(0);
    throw error;
  }
  yield* unpacked;
}

const zstd: Unpacker = async function* (slices, count) {
  const unpacked: Buffer[] = [];
  const decoder = new (await import("fzstd")).Decompress((chunk) => unpacked.push(count(Buffer.from(chunk))));
  yield* written(slices, unpacked, (slice) => decoder.push(slice ?? Buffer.alloc(0), slice === null));
};

const bzip2: Unpacker = async function* (slices, count) {
  const unpacked: Buffer[] = [];
  const decoder = (await import("unbzip2-stream")).default();
  decoder.on("data", (chunk: Buffer) => unpacked.push(count(chunk)));
  decoder.on("error", (error) => {
    throw error;
  });
  yield* written(slices, unpacked, (slice) => (slice ? decoder.write(slice) : decoder.end()));
};

/** Takes a chunk only when its reader asks for one. */
export function webStream(next: () => Promise<IteratorResult<Buffer>>): ReadableStream<Uint8Array> {
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
    const { done, value } = await next();
    if (done) controller.close();
    else controller.enqueue(Buffer.from(value));
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** An xz stream ends in "YZ". Cut there, the decoder is never given a byte of the stream that follows. */
async function* cutAtStreamEnds(slices: Chunks): AsyncGenerator<Buffer> {
  for await (const slice of slices) {
    for (let from = 0; from < slice.length; ) {
      const footer = slice.indexOf("YZ", from);
      const to = from === 0 && slice[0] === 0x5a ? 1 : footer === -1 ? slice.length : footer + 2;
      yield slice.subarray(from, to);
      from = to;
    }
  }
}

/** The library stops after one stream, and `cat a.xz b.xz` has two. */
const xz: Unpacker = async function* (slices, count) {
  const library = await import("xz-decompress");
  // Node gives a CommonJS module as the default export, and some loaders give it as it is.
  const { XzReadableStream } = library.default ?? library;
  // It lets one stream run at a time, so an .xz file within a .tar.xz would wait for ever.
  Object.assign(XzReadableStream, { _contextMutex: { acquire() {}, release() {} } });
  const parts = cutAtStreamEnds(slices);
  for await (const part of parts) {
    const start = part.findIndex((byte) => byte !== 0);
    if (start === -1) continue;
    const first = [part.subarray(start)].values();
    const stream = new XzReadableStream(
      webStream(async () => {
        const next = first.next();
        return next.done ? parts.next() : next;
      }),
    );
    for await (const chunk of stream) yield count(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
  }
};

export const PACKINGS: readonly Packing[] = [
  { name: "gzip", magic: /^1f8b/, sliceBytes: 16 * 1024, unpack: gzip },
  { name: "xz", magic: /^fd377a585a00/, sliceBytes: 16 * 1024, unpack: xz },
  { name: "zstd", magic: /^(28b52ffd|5.2a4d18)/, sliceBytes: 512, unpack: zstd },
  { name: "bzip2", magic: /^425a683[1-9](314159265359|177245385090)/, sliceBytes: 16 * 1024, unpack: bzip2 },
];
