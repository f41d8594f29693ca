/**
 * Ids are written with a short or a full server name, so a job's facts are filed under the short spelling:
 * `12.pbs01` for `12.pbs01.example.org`.
 */
export function entityIdOf(id: string): string {
  const domain = id.indexOf(".", id.indexOf(".") + 1);
  return domain === -1 ? id : id.slice(0, domain);
}

/** Whether two remainders of an id, such as `.example` and `.example.org`, can name one server. */
export function isSameDomain(a: string, b: string): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}

/** `pbs01` for `PBS01.example.org:15001`. */
export function shortServer(name: string): string {
  return (name.split(/[.:@]/, 1)[0] ?? "").toLowerCase();
}

export function isArrayParent(id: string): boolean {
  return id.includes("[]");
}

/** `7[].srv` for `7[3].srv`, and null for any id but a subjob's. */
export function parentOf(id: string): string | null {
  const parent = id.replace(/\[\d+\]/, "[]");
  return parent === id ? null : parent;
}

/** The server that gave the id out, or empty text if it names none. */
export function serverOfId(id: string): string {
  return shortServer(id.split(".", 2)[1] ?? "");
}
