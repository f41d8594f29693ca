/** A job (`123`), a task (`123_4`), a range of tasks (`123_[5-9%2]`) or a part (`123+0`), and perhaps a step of it. */
export const JOB_ID = /^(\d{1,10})(?:_(\d{1,10})|_\[([\d,:%.-]*)\]?|\+\d{1,5})?(?:\.([\w+.-]{1,40}))?$/;

/** An array's ranges shrink and split, so they are kept together under the array's id. */
export const entityIdOf = (id: string) => /^\d+(?=_\[)/.exec(id)?.[0] ?? id;

/** The steps of `1-9:2` and its like, without the limit after `%` and the number that `...` has cut. */
function spansOf(range: string): [first: number, last: number, step: number][] {
  const items = range.replace(/%.*|[^,]*\.\.\..*/, "").split(",");
  return items.filter(Boolean).map((item) => {
    const [first = 0, last = first, step = 1] = item.split(/[-:]/).map(Number);
    return [first, last, step || 1];
  });
}

export function taskCount(range: string): number {
  return spansOf(range).reduce((sum, [first, last, step]) => sum + Math.floor((last - first) / step) + 1, 0);
}

export function isCovered(range: string, tasks: ReadonlySet<number | "last">): boolean {
  if (range.includes("...") || tasks.size === 0) return false;
  return spansOf(range).every(([first, last, step]) => {
    for (let task = first; task <= last; task += step) if (!tasks.has(task)) return false;
    return true;
  });
}

/** `0x1C0` is `6-8`. */
export function rangeOfMask(mask: string): string {
  const digits = [...mask.slice(2)].map((digit) => Number.parseInt(digit, 16).toString(2).padStart(4, "0"));
  const bits = [...digits.join("")].reverse().join("");
  const spans = Array.from(bits.matchAll(/1+/g), ({ index, 0: { length } }) =>
    length === 1 ? index : `${index}-${index + length - 1}`,
  );
  return spans.join(",");
}
