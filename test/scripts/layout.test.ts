import { expect, it } from "vitest";
import { layoutFaults } from "../../scripts/layout/rules.ts";

const SYSTEMS = { "lib/systems/condor/a.ts": "", "lib/systems/pbs/a.ts": "", "lib/systems/pegasus/a.ts": "" };

it.each([
  ["lib/core/a.ts", 'import type { A } from "../parse/a.ts";', /not in a lower layer/],
  ["lib/core/a.ts", 'type A = import("../parse/a.ts").A;', /not in a lower layer/],
  ["lib/sync/a.ts", 'export * from "../service/a.ts";', /not in a lower layer/],
  ["web/a.tsx", 'await import("../cli/a.ts");', /not in a lower layer/],
  ["lib/other/a.ts", "", /in no layer/],
  ["lib/questions/a.ts", 'import "../systems/pbs/a.ts";', /belongs to one system/],
  ["lib/systems/condor/b.ts", 'import "../pegasus/a.ts";', /belongs to one system/],
  ["lib/questions/a.ts", 'const isPbs = system === "pbs";', /names the system "pbs"/],
  ["lib/questions/a.ts", 'const advice = { condor: "Release it" };', /names the system "condor"/],
])("finds the fault in %s: %s", (path, text, fault) => {
  expect(layoutFaults({ ...SYSTEMS, [path]: text })).toEqual([expect.stringMatching(fault)]);
});

it.each([
  ["lib/systems/pegasus/b.ts", 'import "../condor/a.ts";'],
  ["lib/systems/index.ts", 'import "./pbs/a.ts";'],
  ["lib/questions/a.ts", 'import "../systems/index.ts"; // not only for "pbs"'],
  ["cli/views/a.ts", 'import "../../lib/systems/pbs/a.ts";'],
])("allows %s: %s", (path, text) => {
  expect(layoutFaults({ ...SYSTEMS, [path]: text })).toEqual([]);
});

it("finds a cycle between files, though one import is of a type", () => {
  const files = { "lib/core/a.ts": 'import "./b.ts";', "lib/core/b.ts": 'import type { A } from "./a.ts";' };
  expect(layoutFaults(files)).toEqual(["cycle: lib/core/a.ts -> lib/core/b.ts -> lib/core/a.ts"]);
});

it("finds a cycle between the service's folders, though their files form none", () => {
  const files = {
    "lib/service/api/a.ts": 'import "../store/a.ts";',
    "lib/service/store/b.ts": 'import "../api/b.ts";',
  };
  expect(layoutFaults(files)).toEqual(["cycle: lib/service/api/ -> lib/service/store/ -> lib/service/api/"]);
});
