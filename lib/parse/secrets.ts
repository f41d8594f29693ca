export const HIDDEN = "[hidden]";

/** A quote as it stands in text, in JSON or a ClassAd's string, and in XML. */
const QUOTE = String.raw`(?:\\?["']|&quot;|&apos;)`;
/** How the name of a variable, flag, attribute or query parameter ends. `TOKEN_FILE` names no secret. */
const NAME = `(?:token|secret|pass(?:word|wd|phrase)|(?:api|access|secret|private)[_-]?key(?:id)?|credentials?|signature|authz|claimid|(?<=[?&;])sig)`;
/** Counts of licences, switches and macros such as `$(token)` are no secrets. */
const HARMLESS = String.raw`(?!\[hidden\]|(?:\d{1,4}|true|false|null|undefined)(?![^\s"'\\&;,<>)\]}|])|\$[({]|[=\[{])`;
/** A value with no quotes ends where the syntax around it may go on. JSON may escape a slash. */
const WORD = String.raw`(?:\[hidden\]|[^ \t\r\n"'\\&;,<>)\]}|]|\\/)+`;
const IN_QUOTES = String.raw`(?:(?!&quot;|&apos;)[^"'\\\r\n<]|\\[^"'\r\n])+`;
const FLAG = String.raw`(?<![\w-])--?[\w-]{0,30}?${NAME}`;

/** Each has two groups: what stays, and then the secret. None goes past the end of a line but the last. */
const SECRETS = [
  String.raw`(\bauthorization${QUOTE}?[ \t]?[:=][ \t]?${QUOTE}?(?:(?:bearer|basic|token|negotiate) )?)(?!(?:bearer|basic|token|negotiate) |\[hidden\])((?=[\w.~+/-]*[\d=])${WORD}|[\w.~+/-]{16,})`,
  String.raw`(\bcookie${QUOTE}?: ?${QUOTE}?)(?=[\w-]{1,100}=)(${IN_QUOTES})`,
  String.raw`(\bbearer(?:[ \t]+|%20))((?=[a-z._~+/-]{0,80}\d)[\w.~+/=-]{6,}|[\w.~+/=-]{16,})`,
  // A user may be a mail address, and a password may hold a slash, unlike a port. A long user by itself is a token.
  String.raw`(:\\?/\\?/)([^\s/:"'<>\\\[]{0,200}:(?!\d{0,5}[/?])[^\s"'<>\\|,]{1,400}|[\w.~-]{24,200})(?=@)`,
  String.raw`((?<![\w-])(?:-u|--user)[ =]${QUOTE}?[\w.@-]{1,100}:)${HARMLESS}(${WORD})`,
  String.raw`(${NAME}(?:[ \t]*=|${QUOTE}[ \t]*[:=])[ \t]*${QUOTE}{1,2}|${FLAG}[ \t]+${QUOTE})(?![\s,;|<}\]])${HARMLESS}(${IN_QUOTES})`,
  String.raw`(${NAME}(?:=|%3D| = )|(?:password|[_-]token|api[_-]?key): |${FLAG}[ \t]+(?!-)|${NAME}"><s>)${HARMLESS}(${WORD})`,
  // Tokens that are known by how they begin: JSON web tokens, and those of GitHub, GitLab, Slack and Vault.
  String.raw`(\beyJ(?=[\w-]{8,}\.)|\bgh[pousr]_|\bglpat-|\bxox[abp]-|\bhvs\.)([\w.-]{16,})`,
  // An invocation record has each argument on a line of its own.
  String.raw`(${FLAG}"?(?:</arg>\s{0,40}<arg(?: nr="\d+")?>|\r?\n {1,20}- "?))(?!-)${HARMLESS}(${WORD})`,
].map((pattern) => new RegExp(pattern, "gi"));

/** Nearly all text fails this one test, which is what keeps reading fast. */
const SIGN =
  /token|secret|pass[wp]|key|credential|sig(?:nature|=)|auth[oz]|claimid|cookie|bearer|:\\?\/\\?\/|-u(?:ser)?[ =]|eyJ|gh[pousr]_|glpat-|xox[abp]-|hvs\./i;

/** The end of a line that is still being written, if the rest of it could make that a secret. */
const UNFINISHED = new RegExp(
  String.raw`(?<=(?:${NAME}|bearer|basic|authorization|cookie|-u|--user)(?:${QUOTE}|[ \t:=]|%20|%3D|><s>){1,6}|:\\?/\\?/|\beyJ|\bgh[pousr]_|\bglpat-|\bxox[abp]-|\bhvs\.)[^\s"']*$`,
  "i",
);
const ENDS_IN_FLAG = new RegExp(String.raw`${FLAG}"?(?:</arg>)?\r?\n$`, "i");
/** No secret that is still too short to be known as one is longer. */
const UNFINISHED_CHARS = 700;

/** Hides tokens, passwords and the signatures of links, and leaves the text around them. Doing it twice changes nothing. */
export function hideSecrets(text: string): string {
  return SIGN.test(text) ? SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${HIDDEN}`), text) : text;
}

/** A copy of JSON data with the secrets in each text hidden, or the data itself if it has none. */
export function hideSecretsIn<T>(data: T): T {
  if (typeof data === "string") return hideSecrets(data) as T;
  if (typeof data !== "object" || data === null) return data;
  let copy: T | undefined;
  for (const key in data) {
    const value = data[key];
    const hidden = hideSecretsIn(value);
    if (Object.is(hidden, value)) continue;
    copy ??= (Array.isArray(data) ? [...data] : { ...data }) as T;
    copy[key] = hidden;
  }
  return copy ?? data;
}

/** Hides the secrets in a file that is given in parts, each of whole lines but for the last. */
export function secretHider(grows: boolean): (lines: string, isLast: boolean) => string {
  let flag = "";
  return (lines, isLast) => {
    const hidden = hideSecrets(flag + lines).slice(flag.length);
    if (lines !== "") flag = ENDS_IN_FLAG.exec(hidden.slice(-100))?.[0] ?? "";
    if (!isLast || !grows) return hidden;
    // It is sent once the rest is there. Then the object still only grows, and never holds half a password.
    const unfinished = UNFINISHED.exec(hidden.slice(-UNFINISHED_CHARS))?.[0] ?? "";
    return hidden.slice(0, hidden.length - unfinished.length);
  };
}
