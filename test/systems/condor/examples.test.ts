import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { siteReport } from "../../../lib/questions/report.ts";
import { read } from "../../support/read.ts";
import { BLACK_HOLE, exampleLogs } from "./example-logs.ts";

it("has example logs that their generator gives, and that show its broken machine", async () => {
  const logs = exampleLogs();
  for (const [name, text] of Object.entries(logs)) {
    expect(readFileSync(new URL(`../../../examples/condor/${name}`, import.meta.url), "utf8") === text, name).toBe(
      true,
    );
  }
  const { dataset, files } = await read(logs);
  expect(files.map(({ status }) => status)).toEqual(["read", "read", "read", "read"]);
  expect((await siteReport(dataset, ["local"])).machines[0]).toMatchObject({
    machine: BLACK_HOLE,
    goodJobs: 0,
    badJobs: 16,
  });
});
