import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { folderWith } from "../support/cli.ts";
import { startService } from "../support/service.ts";
import { REWRITTEN, SECRET } from "../sync/samples.ts";
import { mirrorOf } from "../sync/sync-support.ts";

const PBSNODES = "n1\n     state = free\n     np = 4\n\n";

const service = await startService();
afterAll(() => service.stop());

/** A PATH with stand-ins for the batch systems' commands and nothing else. Each notes its arguments. */
function standIns(programs: Record<string, string>) {
  const noting = 'require("fs").appendFileSync(__filename + ".calls", JSON.stringify(process.argv.slice(2)) + "\\n");';
  const scripts = Object.entries(programs).map(([name, body]) => [name, `#!${process.execPath}\n${noting}\n${body}`]);
  const PATH = folderWith(Object.fromEntries(scripts));
  for (const [name] of scripts) chmodSync(join(PATH, name), 0o755);
  const calls = (name) =>
    readFileSync(join(PATH, `${name}.calls`), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { env: { PATH }, calls };
}

const printing = (text) => `process.stdout.write(${JSON.stringify(text)});`;

it("uploads the output of each command, less its secrets, and leaves none of it behind", async () => {
  const project = "-d $(echo a); b";
  const mirror = mirrorOf(service, { [`${project}/.requestcache`]: "", "other/notes.txt": "Hello" });
  const { env, calls } = standIns({
    crab: printing(REWRITTEN["status.txt"]),
    qstat: printing(REWRITTEN["qstat.txt"]),
    pbsnodes: printing(PBSNODES),
  });
  expect(await mirror.sync(["--crab-status", "--qstat", "--pbsnodes"], env)).toMatchObject({ code: 0, stderr: "" });
  expect(["crab", "qstat", "pbsnodes"].flatMap(calls)).toEqual([
    ["status", "-d", expect.stringMatching(`^${mirror.state}/`), "--verboseErrors"],
    ["-f"],
    ["-a"],
  ]);
  const paths = await mirror.paths();
  expect(paths).toEqual([`${project}/jobtrail.log`, "snapshots/pbsnodes.txt", "snapshots/qstat-f.txt"]);
  for (const path of paths) expect(String((await mirror.object(path)).bytes)).not.toContain(SECRET);
  expect(readdirSync(mirror.state, { recursive: true }).filter((path) => path.endsWith(".txt"))).toEqual([]);
  await service.caughtUp();
  expect(await service.all(`/v1/jobs?host=${mirror.host}`, "jobs")).toMatchObject([
    { id: "7.pbs01", group: "physics" },
  ]);
});

it("shows that the last job has gone when qstat prints nothing", async () => {
  const mirror = mirrorOf(service);
  const stateAfter = async (output) => {
    await mirror.sync(["--qstat"], standIns({ qstat: printing(output) }).env);
    await service.caughtUp();
    return (await service.all(`/v1/jobs?host=${mirror.host}`, "jobs"))[0].state;
  };
  expect(await stateAfter(REWRITTEN["qstat.txt"])).toBe("Idle");
  // Snapshots are dated to the second.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect(await stateAfter("")).toBe("Removed");
});

it("sends nothing of a command that fails, hangs or is missing, and still sends the logs", async () => {
  const mirror = mirrorOf(service, { "task/.requestcache": "", "nodes.txt": PBSNODES });
  const { env } = standIns({
    qstat: `${printing(REWRITTEN["qstat.txt"])} console.error("cannot connect to server"); process.exitCode = 1;`,
  });
  const failed = await mirror.sync(["--crab-status", "--qstat"], env);
  expect(failed.code).toBe(1);
  expect(failed.stderr).toContain("`qstat -f` ended with exit code 1: cannot connect to server\n");
  expect(failed.stderr).toMatch(/`crab status .*` was not found on the PATH\n/);

  const hanging = standIns({ pbsnodes: `${printing(PBSNODES)} setTimeout(() => {}, 600_000);` });
  const hung = await mirror.sync(["--pbsnodes", "--command-timeout", "0.3"], hanging.env);
  expect(hung).toMatchObject({ code: 1, stderr: "jobtrail: `pbsnodes -a` did not finish in 0.3 s\n" });
  expect(await mirror.paths()).toEqual(["nodes.txt"]);
});
