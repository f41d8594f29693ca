// What `sync` makes of a story's steps before they reach the bucket.
import assert from "node:assert/strict";
import { PACK_FOLDER } from "../../lib/core/format.ts";
import { detectFormat } from "../../lib/parse/detect.ts";
import { encodePack, PACK_LIMITS } from "../../lib/parse/file-pack.ts";
import { FORMATS } from "../../lib/systems/index.ts";
import { MODIFIED } from "../support/read.ts";

const withoutHeader = (bytes) => (bytes.includes("Global JobLog") ? bytes.subarray(bytes.indexOf("\n")) : bytes);

/** Sends each file of a rotating log to its lasting path. */
export function rotatingUploader(put) {
  const [seen, stored] = [[], new Map()];
  return {
    upload({ path, bytes }) {
      const lasting = detectFormat(FORMATS, bytes, path)?.format.lastingPath(bytes, path) ?? path;
      seen.push(withoutHeader(bytes));
      if (bytes.length <= (stored.get(lasting)?.length ?? 0)) return;
      stored.set(lasting, bytes);
      put({ path: lasting, bytes });
    },
    /** The oracle reads all that the bucket holds, so it is enough that this is all that sync saw. */
    check() {
      const holds = (bytes) => [...stored.values()].filter((object) => object.includes(bytes)).length;
      for (const bytes of seen) assert.equal(holds(bytes), 1, "the bucket must hold each rotated file once");
    },
  };
}

/** Sends files in packs, some of them twice. Once `mayStop` allows, it may go over to an object for each. */
export function packingUploader(dice, put, mayStop) {
  const [newest, hasObject] = [new Map(), new Set()];
  let [waiting, packs, isPacking] = [new Set(), 0, true];
  const flush = () => {
    if (waiting.size === 0) return;
    const files = [...waiting].map((path) => ({ ...newest.get(path), modifiedMs: newest.get(path).modified * 1000 }));
    put({ path: `${PACK_FOLDER}/${1e12 + packs++}-0.pack`, bytes: encodePack(files) });
    // A crash before the notes were saved.
    if (!dice.chance(0.15)) waiting = new Set();
  };
  return {
    /** By path, the last copy that was packed. */
    newest,
    flush,
    upload({ path, bytes, modified = MODIFIED }) {
      if (waiting.size === 0 && packs > 0 && mayStop(packs) && dice.chance(0.3)) isPacking = false;
      if (bytes && (!isPacking || bytes.length > PACK_LIMITS.fileBytes)) hasObject.add(path);
      // Deleting the object would bring an older, packed copy back.
      if (!bytes) return;
      if (hasObject.has(path)) return put({ path, bytes, modified });
      newest.set(path, { path, bytes, modified });
      waiting.add(path);
      if (dice.chance(0.5)) flush();
    },
  };
}
