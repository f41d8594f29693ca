import { posix } from "node:path";
import { compareText } from "../core/entity.ts";
import type { Chunks } from "../parse/decode.ts";
import { decodePack, isPackPath, packRoot } from "../parse/file-pack.ts";
import type { Input } from "./inputs.ts";

async function* once(bytes: Buffer): Chunks {
  yield bytes;
}

/** The inputs, with each pack replaced by its files that neither another input nor a later pack holds. */
export async function* withPacksOpened(inputs: readonly Input[]): AsyncGenerator<Input> {
  const packs = inputs.filter(({ path }) => isPackPath(path));
  const others = inputs.filter(({ path }) => !isPackPath(path));
  yield* others;
  const seen = new Set(others.map(({ path }) => path));
  for (const pack of packs.sort((a, b) => compareText(posix.basename(b.path), posix.basename(a.path)))) {
    try {
      for (const { path, modifiedMs, bytes } of await decodePack(pack.path, pack.open())) {
        if (seen.has(path) || pack.wants?.(path.slice(packRoot(pack.path).length)) === false) continue;
        seen.add(path);
        const [modified, modifiedFraction] = [Math.floor(modifiedMs / 1000), (modifiedMs % 1000) / 1000];
        const { received } = pack;
        yield { path, modified, modifiedFraction, received, size: bytes.length, named: false, open: () => once(bytes) };
      }
    } catch (error) {
      const open = (): Chunks => {
        throw error;
      };
      yield { ...pack, open, readSmall: undefined };
    }
  }
}
