import { writeFileSync } from "node:fs";
import { exampleLogs } from "./example-logs.ts";

for (const [name, text] of Object.entries(exampleLogs())) {
  writeFileSync(new URL(`../../../examples/condor/${name}`, import.meta.url), text);
}
