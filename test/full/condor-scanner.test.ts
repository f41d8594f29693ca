import { expect, it } from "vitest";
import { COMPILED_SCANNER } from "../../lib/systems/condor/parse/scanner/compiled.ts";
import { scannerCode } from "../../scripts/scanner-code.ts";

it("has a compiled scanner that its sources give (if not, run `npm run scanner`)", async () => {
  expect((await scannerCode()).equals(Buffer.from(COMPILED_SCANNER, "base64"))).toBe(true);
});
