// Copied to dist/command/, where it loads the command's chunks. Compiling them takes longer than reading a small log,
// so it uses the bytecode that the build saved, if that was made by this same release of Node.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const BYTECODE = `.${process.version}-${process.platform}-${process.arch}.bytecode`;
const chunks = new Map();

function load(name) {
  if (!name.startsWith("./")) return require(name);
  const filename = join(__dirname, name);
  if (!chunks.has(filename)) {
    const cachedData = existsSync(filename + BYTECODE) ? readFileSync(filename + BYTECODE) : undefined;
    // Asking `readFileSync` for text would read 8 KB at a time.
    const source = readFileSync(filename).toString();
    const chunk = { script: new Script(source, { filename, cachedData }), exports: {} };
    chunks.set(filename, chunk);
    chunk.script.runInThisContext()(chunk, load, filename);
  }
  return chunks.get(filename).exports;
}

/** Saves what has been compiled so far. Only the build calls it. */
function saveBytecode() {
  for (const [filename, { script }] of chunks) writeFileSync(filename + BYTECODE, script.createCachedData());
}

module.exports = { load, saveBytecode };
