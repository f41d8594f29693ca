import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { main as compile } from "assemblyscript/asc";
import { FIELDS, MEMORY_BYTES } from "../lib/systems/condor/parse/scanner/layout.ts";
import { ROOT } from "./build/paths.ts";

export const SCANNER_FOLDER = "lib/systems/condor/parse/scanner";

const PAGE_BYTES = 65_536;

/** AssemblyScript's imports have no extension and no `type`. */
function readSource(name: string): string | null {
  const path = join(ROOT, name.replace(/platform\.ts$/, "platform.as"));
  if (!existsSync(path)) return null;
  return readFileSync(path, "utf8").replace(/^import [^;]*;/gm, (line) => line.replace(/\btype |\.ts(?=")/g, ""));
}

/** The HTCondor text scanner as WebAssembly. The same sources always give the same bytes. */
export async function scannerCode(): Promise<Buffer> {
  const pages = String(Math.ceil(MEMORY_BYTES / PAGE_BYTES));
  const options = ["-O3", "--noAssert", "--runtime", "stub", "--enable", "simd", "--use", "abort="];
  const memory = ["--initialMemory", pages, "--maximumMemory", pages, "--lowMemoryLimit", String(FIELDS)];
  let code: Buffer | undefined;
  const { error, stderr } = await compile([`${SCANNER_FOLDER}/scan.ts`, "-o", "scanner.wasm", ...options, ...memory], {
    readFile: readSource,
    writeFile(_name, contents) {
      code = Buffer.from(contents);
    },
    listFiles: () => [],
  });
  if (error || !code) throw new Error(`The scanner does not compile: ${error?.message}\n${stderr}`);
  return code;
}
