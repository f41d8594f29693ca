import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { JOB_SYSTEMS, SYSTEM_NAMES } from "../../lib/systems/index.ts";
import { DIST, ROOT } from "./paths.ts";

export function bundleDashboard() {
  return build({
    absWorkingDir: ROOT,
    entryPoints: ["web/main.tsx", "web/style.css"],
    outdir: DIST,
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    banner: {
      js: "/* jobtrail (Apache-2.0), with Preact (MIT, (c) Jason Miller) and uPlot (MIT, (c) Leon Sorokin) */",
    },
    define: { SYSTEM_NAMES: JSON.stringify(SYSTEM_NAMES), JOB_SYSTEMS: JSON.stringify(JOB_SYSTEMS) },
    metafile: true,
    write: false,
  });
}

/** Writes the module that `#dashboard` names, which the command and the API function bundle. */
export async function buildDashboard(): Promise<void> {
  const { outputFiles } = await bundleDashboard();
  const text = (ending: string) => JSON.stringify(outputFiles.find(({ path }) => path.endsWith(ending))?.text);
  mkdirSync(DIST, { recursive: true });
  writeFileSync(
    join(DIST, "dashboard.mjs"),
    `export const script = ${text(".js")};\nexport const style = ${text(".css")};\n`,
  );
}
