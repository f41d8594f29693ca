import type { KnownFormat } from "../core/system.ts";

/** The format with the lowest claim on a file's head; of equal claims, the first listed. */
export function detectFormat(formats: readonly KnownFormat[], head: Buffer, path: string): KnownFormat | null {
  let best: KnownFormat | null = null;
  let lowest = Number.POSITIVE_INFINITY;
  for (const known of formats) {
    const claim = known.format.claim(head, path);
    if (claim === 0) return known;
    if (claim !== null && claim < lowest) [best, lowest] = [known, claim];
  }
  return best;
}
