import { rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Plugin } from "esbuild";
import { ROOT } from "./paths.ts";
import { runNode } from "./run-node.ts";

/**
 * Two of Node's modules would each add a tenth of its start-up time to every query. Commander wants child_process only
 * for subcommands that are other programs, and few parsers ever hash.
 */
export const SPARE_NODE_MODULES: Plugin = {
  name: "spare-node-modules",
  setup(build) {
    const standIns = new Map([
      ["node:child_process", { importers: /node_modules[\\/]commander[\\/]/, contents: "module.exports = {};" }],
      [
        "node:crypto",
        {
          importers: /lib[\\/]systems[\\/]/,
          contents: 'export const createHash = (algorithm) => require("node:crypto").createHash(algorithm);',
        },
      ],
    ]);
    build.onResolve({ filter: /^node:(child_process|crypto)$/ }, ({ path, importer }) =>
      standIns.get(path)?.importers.test(importer) ? { path, namespace: "stand-in" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({ contents: standIns.get(path)?.contents }));
  },
};

/**
 * esbuild gives a chunk to each set of modules that the same commands use, which cuts the code that reads logs into
 * dozens. Each takes time to load, and a call from one to another goes through a getter. When all that is imported on
 * demand begins by importing that code, it stays in one chunk.
 */
export const READ_IN_ONE_CHUNK: Plugin = {
  name: "read-in-one-chunk",
  setup(build) {
    const namespace = "on-demand";
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: relative(ROOT, join(resolveDir, path)), namespace } : undefined,
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `import "./cli/verdict.ts"; import "./cli/query.ts"; export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: ROOT,
    }));
  },
};

const SAMPLE = [
  "000 (001.000.000) 2025-03-03 09:00:00 Job submitted from host: <192.0.2.1:9618>",
  "001 (001.000.000) 2025-03-03 09:00:00 Job executing on host: <192.0.2.2:9618>\n\tSlotName: slot1@node",
  "006 (001.000.000) 2025-03-03 09:30:00 Image size of job updated: 1024",
  "005 (001.000.000) 2025-03-03 10:00:00 Job terminated.\n\t(1) Normal termination (return value 1)",
];

/** Runs one report with the chunks in `folder`, and saves the bytecode of all that it used. */
export async function saveBytecode(folder: string): Promise<void> {
  const log = join(folder, "sample.log");
  writeFileSync(log, SAMPLE.map((event) => `${event}\n...\n`).join(""));
  const program = `
    const { load, saveBytecode } = require("./loader.cjs");
    process.on("exit", saveBytecode);
    load("./main.js");`;
  await runNode(["-e", program, "jobtrail", "report", log], folder);
  rmSync(log);
}
