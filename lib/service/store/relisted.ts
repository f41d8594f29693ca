import type { EntityType } from "../../core/entity.ts";
import type { Relisted, Relisting } from "./cursors.ts";
import { fileCursorKey, getCursor } from "./cursors.ts";
import type { Database } from "./table.ts";

type Fields = Record<string, unknown>;

export function relistedKey(type: EntityType, id: string): string {
  return `${type.name}/${id}`;
}

export function relistingOf({ relisting }: EntityType, item: unknown): Relisting {
  const fields = item as Fields;
  const usage = fields.state === "Running" ? relisting?.usage.map((name) => fields[name]) : undefined;
  return { time: Number(fields[relisting?.time ?? ""]), since: fields.since, usage };
}

/** Brings stored items and rows up to the latest listings, which did not rewrite them. */
export class Relistings {
  /** Only while a read is under way, so that the jobs of one page share it. */
  private readonly reading = new Map<string, Promise<Relisted | undefined>>();

  constructor(private readonly database: Database) {}

  /** `paths` are the files that may list it. */
  async applied<T>(type: EntityType, host: string, id: string, stored: T, paths: readonly string[]): Promise<T> {
    if (!type.relisting) return stored;
    const { time, usage } = type.relisting;
    const fields = { ...stored } as Fields;
    for (const relisted of await Promise.all(paths.map((path) => this.read(host, path)))) {
      const latest = relisted?.[relistedKey(type, id)];
      if (!latest || latest.time < Number(fields[time] ?? 0)) continue;
      if (time in fields) fields[time] = latest.time;
      // Once the job has moved on, its log has the better figures.
      if (!latest.usage || fields.since !== latest.since || fields.state !== "Running") continue;
      for (const [at, name] of usage.entries()) fields[name] = latest.usage[at];
    }
    return fields as T;
  }

  private read(host: string, path: string): Promise<Relisted | undefined> {
    const key = `${host}/${path}`;
    const read =
      this.reading.get(key) ??
      getCursor(this.database, fileCursorKey({ host, path }))
        .then((cursor) => cursor?.body.file?.relisted)
        .finally(() => this.reading.delete(key));
    this.reading.set(key, read);
    return read;
  }
}
