import { HEAD_BYTES } from "../core/format.ts";
import type { KnownFormat } from "../core/system.ts";
import { type Chunks, peek, unpackedName } from "./decode.ts";
import { withoutByteOrderMark } from "./text.ts";

const START_BYTES = 2048;

/** The format with the lowest claim on a file's head; of equal claims, the first listed. */
export function detectFormat(formats: readonly KnownFormat[], head: Buffer, path: string): KnownFormat | null {
  // Nothing outranks a sign at the very start, and finding it spares every other format a search of the whole head.
  const start = head.length > 4 * START_BYTES && head.subarray(0, head.lastIndexOf(10, START_BYTES) + 1);
  const atStart = start && formats.find(({ format }) => format.claim(start, path) === 0);
  // A claim may also depend on the head's length, as those of a job's small and large output do.
  if (atStart && atStart.format.claim(head, path) === 0) return atStart;
  let best: KnownFormat | null = null;
  let lowest = Number.POSITIVE_INFINITY;
  for (const known of formats) {
    const claim = known.format.claim(head, path);
    if (claim === 0) return known;
    if (claim !== null && claim < lowest) [best, lowest] = [known, claim];
  }
  return best;
}

/** A claim this weak rests on one line that any file might hold, such as `Job Id:`. */
export const LAST_RESORT_CLAIM = 3 * HEAD_BYTES;

/** Tells the format of a decoded stream. `chunks` is all of it again. */
export async function formatOf(formats: readonly KnownFormat[], decoded: Chunks, path: string) {
  const [start, chunks] = await peek(decoded, HEAD_BYTES + 3);
  const head = withoutByteOrderMark(start).subarray(0, HEAD_BYTES);
  return { known: detectFormat(formats, head, unpackedName(path)), head, chunks };
}
