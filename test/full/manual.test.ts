// Runs the manual's commands as a reader would: in a shell, beside examples/, with `jobtrail serve` running.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { CLI } from "../support/cli.ts";

/** test/full/start.test.ts runs the first, and CI the second. */
const RUN_ELSEWHERE = /^npm (start|test)\b.*/gm;
const LEAVES_THIS_MACHINE = /:\/\/|--(stack|outputs|poll|bucket|webhook)\b/;
const SERVE = "jobtrail serve --data ~/.jobtrail";

const readme = readFileSync("README.md", "utf8");
const guides = /^\| Guides.*?\n\n/ms.exec(readme)[0].match(/docs\/[\w-]+\.md/g);

/** Shell blocks that need no real system, the commands of transcripts, and those in the README's table. */
function commandsOf(page) {
  const text = readFileSync(page, "utf8");
  const blocks = Array.from(text.matchAll(/^ *```(sh|console|bash|shell)\n(.*?)^ *```/gms), ([, kind, block]) => {
    if (/^ *# Needs \w/m.test(block)) return "";
    return kind === "console" ? block.match(/(?<=^\$ ).*/gm).join("\n") : block;
  });
  const inTables = text.match(/(?<=\| `)npx jobtrail [^`]+/g) ?? [];
  return [...blocks, ...inTables].join("\n").replace(RUN_ELSEWHERE, "").replaceAll("npx jobtrail", "jobtrail").trim();
}

const home = mkdtempSync(join(tmpdir(), "jobtrail-test-"));
const env = {
  HOME: home,
  PATH: `${home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
  TZ: "UTC",
  AWS_EC2_METADATA_DISABLED: "true",
};
let stopServing;

function run(commands, folder) {
  const cwd = join(home, folder);
  cpSync("examples", join(cwd, "examples"), { recursive: true });
  return promisify(execFile)("bash", ["-ec", `. ~/.jobtrail/connection.env; set -x\n${commands}`], { cwd, env });
}

beforeAll(async () => {
  mkdirSync(join(home, "bin"));
  writeFileSync(join(home, "bin/jobtrail"), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, { mode: 0o755 });
  const server = spawn("bash", ["-c", `exec ${SERVE} --port 0`], { env, stdio: "ignore" });
  const ended = once(server, "exit");
  stopServing = () => server.kill() && ended;
  await vi.waitUntil(() => existsSync(join(home, ".jobtrail/connection.json")), 100_000);
});

afterAll(async () => {
  await stopServing?.();
  rmSync(home, { recursive: true, force: true });
});

it("serves as the guide says", () => {
  expect(commandsOf("docs/serve.md").split("\n")[0]).toBe(SERVE);
});

const pages = ["README.md", ...guides, "docs/api.md"].filter((page) => commandsOf(page) !== "");

it.concurrent.each(pages)("runs the commands of %s", async (page) => {
  const commands = commandsOf(page).replace(SERVE, "");
  const lines = commands.replaceAll("\\\n", "").split("\n");
  const unsafe = lines.filter((line) => !/^\s*($|#|\. |jobtrail |curl )/.test(line) || LEAVES_THIS_MACHINE.test(line));
  expect(unsafe, "Put `# Needs ...` in the block of these").toEqual([]);
  const { stderr } = await run(commands, page);
  expect(stderr).toMatch(/^\+ (jobtrail|curl) /m);
});
