import { readInputs } from "../../lib/offline/read.ts";
import { findZone } from "../../lib/util/zone.ts";

export const MODIFIED = Date.UTC(2025, 5, 1) / 1000;

/**
 * Reads files held in memory as the offline command would. `files` is `{path: content}`, or a list of
 * `{path, content, modified}` in which a repeated path is a later version. `chunkBytes` sets the size of each read.
 */
export function read(files, { timezone = "UTC", modified = MODIFIED, chunkBytes = 65_536, ...options } = {}) {
  const list = Array.isArray(files) ? files : Object.entries(files).map(([path, content]) => ({ path, content }));
  const inputs = list.map((file) => {
    const bytes = Buffer.from(file.content);
    async function* open() {
      for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
    }
    return {
      path: file.path,
      modified: file.modified ?? modified,
      received: file.received,
      size: bytes.length,
      named: true,
      open,
    };
  });
  return readInputs(inputs, { zone: findZone(timezone), ...options });
}
