import { createHash } from "node:crypto";
import { AwsError } from "../aws/reply.ts";
import { type ChunkVerifier, sha256 } from "../aws/signature.ts";

const MAX_LINE_BYTES = 1024;
const MAX_TRAILER_LINES = 16;
const TRAILER_SIGNATURE = "x-amz-trailer-signature";

/** Strips the aws-chunked framing from a body and fills in `trailers`. With `verify`, each chunk must be signed. */
export async function* decodeChunks(
  body: AsyncIterable<Buffer>,
  trailers: Map<string, string>,
  verify: ChunkVerifier | undefined,
): AsyncGenerator<Buffer> {
  const source = body[Symbol.asyncIterator]();
  const input = new Input(source);
  try {
    for (let size = -1; size !== 0; ) {
      const [, hex, signature = ""] =
        /^([\da-f]{1,12})(?:;chunk-signature=(\w+))?$/i.exec((await input.line()) ?? "") ?? [];
      if (!hex) throw malformed("a chunk does not start with its size");
      size = Number.parseInt(hex, 16);
      const hash = verify && createHash("sha256");
      for (let left = size; left > 0; ) {
        const bytes = await input.upTo(left);
        left -= bytes.length;
        hash?.update(bytes);
        yield bytes;
      }
      if (hash) verify("PAYLOAD", hash.digest("hex"), signature);
      if (size > 0 && (await input.line()) !== "") throw malformed("a chunk is longer than it says");
    }
    await readTrailers(input, trailers, verify);
  } finally {
    await source.return?.();
  }
}

async function readTrailers(input: Input, trailers: Map<string, string>, verify: ChunkVerifier | undefined) {
  for (let count = 0, line = await input.line(); line !== null; line = await input.line()) {
    if (++count > MAX_TRAILER_LINES) throw malformed("it goes on after its last chunk");
    const [name, value = ""] = line.split(":");
    if (name) trailers.set(name.toLowerCase(), value.trim());
  }
  const signature = trailers.get(TRAILER_SIGNATURE) ?? "";
  trailers.delete(TRAILER_SIGNATURE);
  if (verify && trailers.size > 0) {
    verify("TRAILER", sha256([...trailers].map(([name, value]) => `${name}:${value}\n`).join("")), signature);
  }
}

class Input {
  #held: Buffer = Buffer.alloc(0);
  readonly #source: AsyncIterator<Buffer>;

  constructor(source: AsyncIterator<Buffer>) {
    this.#source = source;
  }

  /** Null at the end of the body. */
  async line(): Promise<string | null> {
    for (;;) {
      const end = this.#held.subarray(0, MAX_LINE_BYTES).indexOf("\n");
      if (end >= 0)
        return this.#take(end + 1)
          .toString("latin1")
          .trimEnd();
      if (this.#held.length >= MAX_LINE_BYTES) throw malformed(`a line of its framing is over ${MAX_LINE_BYTES} bytes`);
      if (!(await this.#fill())) return this.#held.length > 0 ? this.#take(MAX_LINE_BYTES).toString("latin1") : null;
    }
  }

  async upTo(length: number): Promise<Buffer> {
    if (this.#held.length === 0 && !(await this.#fill())) throw malformed("it ends inside a chunk");
    return this.#take(length);
  }

  #take(length: number): Buffer {
    const taken = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    return taken;
  }

  async #fill(): Promise<boolean> {
    const next = await this.#source.next();
    if (!next.done) this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, next.value]) : next.value;
    return !next.done;
  }
}

function malformed(reason: string): AwsError {
  return new AwsError(400, "IncompleteBody", `The aws-chunked body is malformed: ${reason}`);
}
