import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * A module as esbuild builds it, which runs faster than under vitest's loader. An edit is `[file, text, replacement]`,
 * and throws if the source no longer has its text.
 */
export async function bundled(entry, edits = []) {
  const load = ({ path }) => {
    let contents = readFileSync(path, "utf8");
    for (const [, text, replacement] of edits.filter(([file]) => join(file) === relative(ROOT, path))) {
      if (!contents.includes(text)) throw new Error(`${path} no longer has: ${text}`);
      contents = contents.replace(text, () => replacement);
    }
    return { contents, loader: "ts" };
  };
  for (const [file] of edits) readFileSync(join(ROOT, file));
  const folder = join(ROOT, "node_modules/.cache/bundled");
  mkdirSync(folder, { recursive: true });
  const outfile = join(
    folder,
    `${createHash("md5")
      .update(JSON.stringify([ROOT, entry, edits]))
      .digest("hex")}.mjs`,
  );
  await build({
    entryPoints: [join(ROOT, entry)],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outfile,
    plugins: [{ name: "edits", setup: (builder) => builder.onLoad({ filter: /\.ts$/ }, load) }],
  });
  return import(pathToFileURL(outfile).href);
}
