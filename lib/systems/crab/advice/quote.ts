import { HIDDEN, hideSecrets } from "../../../parse/secrets.ts";

/** Only this much of a line is looked at, which also bounds what the patterns below can cost. */
const LINE_CHARS = 4000;

/** What the CRAB client prints of who the user is, besides the secrets that any text may quote. */
const IDENTITIES = [
  // A certificate subject holds a person's name, spaces and all, so it runs to a closing quote or the line's end.
  /(?:\/(?:DC|C|O|OU|CN)=|\b(?:DC|OU|CN) ?= ?|%2F(?:DC|C|O|OU|CN)%3D).*?(?=["'](?:[\s,.:;)\]}]|$)|$)/g,
  /\b(?:(?:set-)?cookie|authorization|cms-auth[\w-]{0,30})["']?\s?[:=].*/gi,
];
const SIGNED = /signature["']?\s?[=:]|x-amz-|awsaccesskeyid|[?&](?:authz|sig|token|access_token)=/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

function shorten(text: string, chars: number): string {
  if (text.length <= chars) return text;
  return `${text.slice(0, chars - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A copy that does not keep alive the long line that it was cut from. */
function detached(text: string): string {
  return Buffer.from(text).toString();
}

/** One line of a name or path, fit to store. */
export function plain(text: string, chars: number): string {
  return detached(shorten(text, chars).replace(CONTROLS, " "));
}

/** One line, less any certificate subject, request header or secret. */
export function hideIdentity(line: string): string {
  return hideSecrets(IDENTITIES.reduce((rest, pattern) => rest.replace(pattern, HIDDEN), line));
}

/** Free text, fit to store: single spaces, and no certificate subject, request header or secret. */
export function quote(text: string, chars: number): string {
  const lines = text
    .slice(0, LINE_CHARS)
    .split("\n")
    .map((line) => hideIdentity(line.trimEnd()));
  return detached(shorten(lines.join(" ").replace(CONTROLS, " ").replace(/\s+/g, " ").trim(), chars));
}

/** Adds a line to text that was quoted before. */
export function quoteMore(quoted: string, line: string, chars: number): string {
  if (quoted.length >= chars) return quoted;
  return shorten(`${quoted} ${quote(line, chars)}`.trim(), chars);
}

/** Null unless it is a web address that is safe to show as a link. */
export function link(text: string): string | null {
  return text.length <= 1500 && /^https?:\/\/[!#-;=?-[\]_a-z~]+$/.test(text) && !SIGNED.test(text)
    ? detached(text)
    : null;
}
