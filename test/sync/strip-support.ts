import { detectFormat } from "../../lib/parse/detect.ts";
import { redacted } from "../../lib/parse/redactor.ts";
import { ENTITY_TYPES, FORMATS, SYSTEMS } from "../../lib/systems/index.ts";
import { read } from "../support/read.ts";

/** Returns a function that strips any bytes as sync would strip the file `path`, which holds `whole`. */
export function stripAs(path: string, whole: string | Buffer) {
  const known = detectFormat(FORMATS, Buffer.from(whole), path);
  return async (content: string | Buffer, chunkBytes = 65_536) => {
    const bytes = Buffer.from(content);
    if (!known) return bytes;
    async function* chunks() {
      for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
    }
    const kept = [];
    for await (const chunk of redacted(chunks(), known.format)) kept.push(chunk);
    return Buffer.concat(kept);
  };
}

/** All that jobtrail makes of some files, but for where in them it stood. */
export async function everythingIn(files: Record<string, string | Buffer>) {
  const reading = await read(files);
  const answer = {
    files: reading.files.map(({ path, format, status }) => ({ path, format, status })),
    parts: await Promise.all(SYSTEMS.map((system) => system.describe(reading))),
    items: ENTITY_TYPES.map((kind) => [...reading.items(kind)]),
  };
  return JSON.parse(JSON.stringify(answer, (key, value) => (key === "offset" ? undefined : value)));
}
