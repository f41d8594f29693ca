export const MAX_RECORD_BYTES = 16 * 2 ** 20;

/** Also without blanks at its end. `trimEnd` would take the byte 0xA0 off a UTF-8 letter. */
export function withoutEnding(line: string): string {
  let end = line.length;
  while (end > 0 && line.charCodeAt(end - 1) <= 32) end--;
  return line.slice(0, end);
}

/** Each line as Latin-1 without its ending, and where it starts. */
export function linesOf(bytes: Buffer): { lines: string[]; starts: number[] } {
  const [lines, starts]: [string[], number[]] = [[], []];
  for (let from = 0; from < bytes.length; ) {
    const newline = bytes.indexOf(10, from);
    const to = newline === -1 ? bytes.length : newline;
    lines.push(withoutEnding(bytes.toString("latin1", from, to)));
    starts.push(from);
    from = to + 1;
  }
  return { lines, starts };
}
