import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { DEFAULTS } from "../../cli/serving.ts";
import { readConnection } from "../../lib/serve/connection.ts";
import { closeServer, listen } from "../../lib/serve/listen.ts";
import { ROOT } from "../../scripts/build/paths.ts";
import { movedExamples } from "../../scripts/examples.ts";
import { CLI, folderWith, jobtrailJson } from "../support/cli.ts";
import { clientOf } from "../support/service.ts";

/** What `npm start` runs, in a folder of its own so that the checkout's .jobtrail is left alone. */
async function start(cwd, daysLater = 0) {
  const args = ["--import", join(ROOT, "node_modules/tsx/dist/loader.mjs"), join(ROOT, "scripts/start.ts")];
  const clock = new URL(`../compat/clock.mjs?offset=${daysLater * 86_400_000}`, import.meta.url);
  const env = {
    ...process.env,
    NODE_OPTIONS: `--import=${clock}`,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined,
  };
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const run = { child, said: "", ended: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      run.said += text;
    });
  }
  await Promise.race([run.ended, vi.waitUntil(() => /serving \.jobtrail/i.test(run.said), 200_000)]);
  return run;
}

it("shows the examples, on another port if need be, and again without doubling them", {
  timeout: 600_000,
}, async () => {
  const squatter = createServer();
  await listen(squatter, { port: DEFAULTS.port, orAnyPort: true });
  onTestFinished(() => closeServer(squatter));
  const cwd = folderWith();
  const examples = folderWith(movedExamples());
  const { counts, total } = await jobtrailJson(["report", examples]);
  expect(total.goodJobs).toBeGreaterThan(0);
  const expectExamples = async (run) => {
    expect(run.said).toMatch(new RegExp(`TOTAL +${total.goodJobs} `));
    const service = clientOf(await readConnection(join(cwd, ".jobtrail")));
    expect((await service.get("/v1/report")).counts).toEqual(counts);
  };

  const first = await start(cwd);
  await expectExamples(first);
  expect(first.said).toContain(`port ${DEFAULTS.port} is in use`);
  expect(first.said).not.toMatch(/^ALERT|Warning/m);
  expect(first.said.split("\n").length).toBeLessThan(55);
  const advice = first.said
    .match(/^ {2}(\. |npx jobtrail report).*/gm)
    .join("\n")
    .replace("npx jobtrail", `node ${CLI}`);
  const answer = execFileSync("sh", ["-c", `${advice} --format json`], { cwd, env: { PATH: process.env.PATH } });
  expect(JSON.parse(answer.toString()).counts).toEqual(counts);

  const beside = await start(cwd);
  expect([await beside.ended, beside.said]).toEqual([[0, null], expect.stringContaining("Another process is serving")]);
  first.child.kill("SIGINT");
  expect(await first.ended).toEqual([0, null]);
  const nextDay = await start(cwd, 1);
  await expectExamples(nextDay);
  nextDay.child.kill("SIGINT");
  await nextDay.ended;

  const nextYear = await start(cwd, 400);
  await expectExamples(nextYear);
  expect(nextYear.said).toMatch(/^! .*crab_ttbar +failed/m);
  expect(nextYear.said).not.toContain("have aged");
});
