export const MAX_RECORD_BYTES = 16 * 2 ** 20;

export const withoutEnding = (line: string) => line.replace(/\r?\n?$/, "");

/** Each line as Latin-1 without its ending, and where it starts. */
export function linesOf(bytes: Buffer): { lines: string[]; starts: number[] } {
  const [lines, starts]: [string[], number[]] = [[], []];
  for (let from = 0; from < bytes.length; ) {
    const newline = bytes.indexOf(10, from);
    const to = newline === -1 ? bytes.length : newline;
    lines.push(bytes.toString("latin1", from, to > from && bytes[to - 1] === 13 ? to - 1 : to));
    starts.push(from);
    from = to + 1;
  }
  return { lines, starts };
}
