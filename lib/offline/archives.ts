import { logsIn } from "../parse/archive.ts";
import { type Chunks, decode } from "../parse/decode.ts";
import { FORMATS } from "../systems/index.ts";
import type { Input } from "./inputs.ts";

/** No format claims it. */
async function* notALog(): Chunks {
  yield Buffer.alloc(512, 0xff);
}

/**
 * The file itself, or the logs in it if it is a tar archive. `open` then gives unpacked UTF-8, once. An archive comes
 * as a file of its own only to show that it holds no log, or why it could not be read to its end.
 */
export async function* unpackedInputs(input: Input, raw: () => Chunks = input.open): AsyncGenerator<Input> {
  try {
    const { chunks, isTar } = await decode(raw());
    if (!isTar) return yield { ...input, open: () => chunks };
    let isEmpty = true;
    for await (const { chunks: text, ...member } of logsIn(FORMATS, { ...input, chunks })) {
      isEmpty = false;
      yield { ...member, received: input.received, named: false, open: () => text };
    }
    if (isEmpty) yield { ...input, open: notALog };
  } catch (error) {
    const open = (): Chunks => {
      throw error;
    };
    yield { ...input, open };
  }
}

/** Opens the packs of `sync --pack`, as in a copy of the bucket. Their code is loaded only if there may be one. */
export async function withoutPacks(inputs: readonly Input[]): Promise<Iterable<Input> | AsyncIterable<Input>> {
  return inputs.some(({ path }) => path.endsWith(".pack"))
    ? (await import("./packs.ts")).withPacksOpened(inputs)
    : inputs;
}
