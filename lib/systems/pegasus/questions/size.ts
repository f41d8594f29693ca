/** As many entries from the start as fit in `maxBytes` of JSON, but at least one. An answer may not pass 6 MB. */
export function firstThatFit<T>(entries: readonly T[], maxBytes: number): T[] {
  if (entries.length < 2) return [...entries];
  let bytes = 0;
  const end = entries.findIndex((entry) => {
    bytes += Buffer.byteLength(JSON.stringify(entry));
    return bytes > maxBytes;
  });
  return entries.slice(0, end === -1 ? undefined : Math.max(1, end));
}

export function lastThatFit<T>(entries: readonly T[], maxBytes: number): T[] {
  return firstThatFit(entries.toReversed(), maxBytes).reverse();
}
