import { entryOf } from "../../core/rows.ts";
import type { Document, Documents } from "./documents.ts";
import type { Key } from "./table.ts";

/** Reads documents by key. Reads that are asked for before the program next waits go out together, in batch requests. */
export function batchedReader<Body>(documents: Documents<Body>): (key: Key) => Promise<Document<Body> | null> {
  let open: ReturnType<typeof openBatch> | null = null;

  function openBatch() {
    const [keys, places] = [[] as Key[], new Map<string, number>()];
    // From within a promise job, `nextTick` comes after all other promise jobs.
    const gathered = new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));
    const read = gathered.then(() => {
      open = null;
      return keys.length > 1 ? documents.getMany(keys) : Promise.all(keys.map((key) => documents.get(key)));
    });
    return { keys, places, read };
  }

  return async (key) => {
    open ??= openBatch();
    const { keys, places, read } = open;
    const place = entryOf(places, JSON.stringify([key.pk, key.sk]), () => keys.push(key) - 1);
    return (await read)[place] ?? null;
  };
}
