const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" }));
const LAST_CODE_POINT = 0x10ffff;

/** Replaces XML's entities and character references. One that names no character stays as it is. */
export function unescapeXml(text: string): string {
  if (!text.includes("&")) return text;
  return text.replace(/&(#x[\da-f]{1,6}|#\d{1,7}|[a-z]{2,4});/gi, (entity, name: string) => {
    if (!name.startsWith("#")) return ENTITIES.get(name) ?? entity;
    const code = Number(`0${name.slice(1)}`);
    return code <= LAST_CODE_POINT ? String.fromCodePoint(code) : entity;
  });
}
