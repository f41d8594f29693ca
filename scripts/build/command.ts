import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, transform } from "esbuild";
import { BUNDLE_OPTIONS, COMMAND_ENTRY } from "./bundle.ts";
import { noticesFor } from "./notices.ts";
import { DIST } from "./paths.ts";
import { READ_IN_ONE_CHUNK, SPARE_NODE_MODULES, saveBytecode } from "./start-up.ts";

const SHEBANG = "#!/usr/bin/env node";

/** Names are kept, for stack traces and profiles. */
const COMMON_JS = {
  format: "cjs",
  target: BUNDLE_OPTIONS.target,
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__moduleUrl" },
} as const;

function withPrologue(code: string): string {
  const url = 'const __moduleUrl = require("node:url").pathToFileURL(__filename).href;';
  return `"use strict";${code.includes("__moduleUrl") ? url : ""}\n${code}`;
}

/** esbuild would define each export twice, one call at a time, which is slow for the hundreds of the largest chunk. */
function withExportsInOneObject(code: string): string {
  const [list, names] = /^export \{([\w$\s,]*)\};\s*$(?![\s\S])/m.exec(code) ?? [];
  if (!list || !names || code.match(/^export /gm)?.length !== 1) return code;
  const getters = names.split(",").map((entry) => {
    const [local, name = local] = entry.trim().split(" as ");
    return `get ${name}() { return ${local}; }`;
  });
  return `${code.slice(0, -list.length)}module.exports = { __proto__: null, __esModule: true, ${getters} };`;
}

/** A chunk is the function that the loader calls, so that the loader need not copy its text to wrap it. */
async function chunkOf(module: string): Promise<string> {
  const { code } = await transform(withExportsInOneObject(module), COMMON_JS);
  return `(function (module, require, __filename) {${withPrologue(code)}\n})`;
}

/**
 * The command is split into chunks so that each subcommand loads only what it uses. esbuild splits only ES modules,
 * but their loader would add half of Node's own start-up time to every run, so each chunk is turned into CommonJS.
 */
export async function buildCommand(): Promise<void> {
  const outdir = join(DIST, "command");
  const { outputFiles } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: { main: COMMAND_ENTRY },
    format: "esm",
    splitting: true,
    plugins: [SPARE_NODE_MODULES, READ_IN_ONE_CHUNK],
    outdir,
    write: false,
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(outputFiles.map(async ({ path, text }) => writeFileSync(path, await chunkOf(text))));
  copyFileSync(new URL("loader.cjs", import.meta.url), join(outdir, "loader.cjs"));
  writeFileSync(join(DIST, "package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(join(DIST, "cli.js"), `${SHEBANG}\nrequire("./command/loader.cjs").load("./main.js");\n`, {
    mode: 0o755,
  });
  await saveBytecode(outdir);
}

/** The same command as one file, which carries its licence notices as it travels alone. */
export async function buildStandalone(): Promise<void> {
  const { outputFiles, metafile } = await build({
    ...BUNDLE_OPTIONS,
    ...COMMON_JS,
    entryPoints: [COMMAND_ENTRY],
    metafile: true,
    write: false,
  });
  const notices = (await noticesFor(metafile)).replace(/^/gm, "// ");
  const code = withPrologue(outputFiles.map(({ text }) => text).join(""));
  writeFileSync(join(DIST, "jobtrail.cjs"), `${SHEBANG}\n${code}\n${notices}\n`, { mode: 0o755 });
}
