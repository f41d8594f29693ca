import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { App } from "aws-cdk-lib";
import { expect, it } from "vitest";
import { addStacks } from "../../infra/stacks.ts";
import { ensureBuilt } from "../../scripts/build/targets.ts";
import { folderWith, jobtrail } from "../support/cli.ts";
import { serveReleasedData } from "./release.ts";
import { flagsIn, lastingPartsOf, namesIn } from "./surfaces.ts";

const { flags, csvHeaders, exported, stacks } = JSON.parse(
  readFileSync(new URL("interface-0.1.0.json", import.meta.url), "utf8"),
);
const missing = (before: string[], now: string[]) => before.filter((each) => !now.includes(each));

it.each(Object.keys(flags))("keeps the flags of `%s`, and their choices", async (command) => {
  const words = command.split(" ").slice(1);
  const { stdout } = await jobtrail([...words, "--help"]);
  expect(stdout).toContain(`Usage: ${command}`);
  const now = flagsIn(stdout).flatMap(({ name, takesValue, description }) =>
    takesValue ? [`${name}=`, ...(description.match(/[\w-]+/g) ?? []).map((word) => `${name}=${word}`)] : [name],
  );
  expect(missing(flags[command].split(" "), now)).toEqual([]);
});

it("only appends to the columns of CSV", async () => {
  const service = await serveReleasedData();
  try {
    await service.caughtUp();
    for (const [command, header] of Object.entries(csvHeaders)) {
      const { stdout, stderr } = await jobtrail([...command.split(" "), "--format", "csv"], {
        cwd: service.folder,
        env: service.env,
      });
      const columns = header.split(",");
      expect
        .soft(stdout.split(/\r?\n/)[0].split(",").slice(0, columns.length), `${command} ${stderr}`)
        .toEqual(columns);
    }
  } finally {
    await service.stop();
  }
});

it.each(Object.keys(exported))("keeps the exports of %s", async (file) => {
  await ensureBuilt(["modules"]);
  const module = await import(fileURLToPath(new URL(`../../dist/${file}`, import.meta.url)));
  expect(missing(exported[file], namesIn(module))).toEqual([]);
});

it("replaces no resource that holds data or an address, and keeps the stacks' outputs", async () => {
  await ensureBuilt(["functions"]);
  const app = new App({ outdir: folderWith() });
  addStacks(app);
  const now = app.synth().stacks.flatMap(({ stackName, template }) => lastingPartsOf(stackName, template));
  expect(missing(stacks, now)).toEqual([]);
});
