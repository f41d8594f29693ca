const MAX_REASON_LENGTH = 240;

export const NO_REASON = "no reason given";

/** Applied to one word at a time, less its punctuation. The first that matches names it. */
const VARIABLE_WORDS: readonly [RegExp, string][] = [
  [/^[a-z][a-z\d+]{1,15}:\/\//i, "<url>"],
  [/@|^slot[\d_]+$/, "<slot>"],
  [/^<?\d{1,3}(\.\d{1,3}){3}/, "<host>"],
  [/^\d[\d/]*$/, "N"],
  [/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/, "N"],
  [/^[.~]{0,2}\/.|^[A-Z]:\\|\/[^/]{1,255}\//, "<path>"],
  [/^[\w-]{1,63}(\.[\w-]{1,63}){1,8}\.[a-z]{2,12}(:\d+)?$/i, "<host>"],
  [/^[\w/-]{1,255}\.[a-z]\w{0,7}$/i, "<path>"],
];

const OPENING = /^[('"[]{0,3}/;
const CLOSING = /[)'"\].,:;]{0,4}$/;

function generalWord(word: string): string {
  const opening = OPENING.exec(word)?.[0] ?? "";
  const closing = CLOSING.exec(word.slice(opening.length))?.[0] ?? "";
  const bare = word.slice(opening.length, word.length - closing.length);
  const name = VARIABLE_WORDS.find(([pattern]) => pattern.test(bare))?.[1];
  return (
    opening + (name ?? bare.replace(/[\da-f]{8,}|\d[\d.:/_-]*/gi, (run) => (/\d/.test(run) ? "N" : run))) + closing
  );
}

/** A hold reason without its machines, users, paths, arguments and numbers, so that holds with one cause read the same. */
export function generalReason(reason: string): string {
  const words = reason
    .slice(0, 1000)
    .replace(/ with arguments .{0,500}?: /, " with arguments <arguments>: ")
    .replace(/\(by user [^)]{1,100}\)/, "(by user <user>)")
    .split(/\s+/);
  return [...words.map(generalWord).join(" ").trim()].slice(0, MAX_REASON_LENGTH).join("");
}
