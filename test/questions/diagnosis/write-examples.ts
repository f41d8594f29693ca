import { mkdirSync, writeFileSync } from "node:fs";
import { exampleLogs } from "./example-logs.ts";

for (const [path, text] of Object.entries(exampleLogs())) {
  const file = new URL(`../../../examples/grid/${path}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, text);
}
