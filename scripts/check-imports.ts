// Usage: tsx scripts/check-imports.ts. Checks the layout that docs/architecture.md describes. Type imports count too.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesUnder, ROOT } from "./build/paths.ts";
import { layoutFaults } from "./layout/rules.ts";

const paths = ["lib", "cli", "functions", "infra", "web"].flatMap((folder) => [...filesUnder(folder)]);
const sources = paths.filter((path) => /\.tsx?$/.test(path));
const faults = layoutFaults(Object.fromEntries(sources.map((path) => [path, readFileSync(join(ROOT, path), "utf8")])));
for (const fault of faults) console.log(fault);
console.log(`Checked ${sources.length} files: ${faults.length} faults`);
process.exitCode = faults.length > 0 ? 1 : 0;
