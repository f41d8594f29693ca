import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { folderWith, jobtrail } from "../support/cli.ts";
import { startService } from "../support/service.ts";
import { CASES, checkCase, openCase } from "./cases.ts";

/** These commands never ask a service. */
const OFFLINE_ONLY = ["diff", "history", "parse", "replay"];
const FILE_FLAGS = ["--include", "--exclude"];

/** Without the ages, which grow between two runs. */
const timeless = (answer) =>
  JSON.parse(JSON.stringify(answer, (key, value) => (/^age|Age/.test(key) ? undefined : value)));

const flagsAmong = (args: string[], flags: string[]) =>
  args.flatMap((arg, at) => (flags.includes(arg) ? [arg, args[at + 1]] : []));

it.for(CASES)("gives the same answer once sync has sent the files of %s", async (name, { skip }) => {
  const example = openCase(name);
  const { cwd } = example;
  const [command, ...args] = example.args;
  skip(OFFLINE_ONLY.includes(command));
  const offline = await checkCase(example);

  const service = await startService();
  onTestFinished(service.stop);
  const sync = [
    "sync",
    ".",
    "--host",
    "local",
    "--state",
    folderWith(),
    ...flagsAmong(args, ["--timezone", ...FILE_FLAGS]),
  ];
  expect(await jobtrail(sync, { cwd, env: service.env })).toMatchObject({ code: 0 });
  await service.caughtUp();

  const namesFiles = (arg: string, at: number) =>
    FILE_FLAGS.includes(arg) || FILE_FLAGS.includes(args[at - 1]) || existsSync(join(cwd, arg));
  // Offline, a workflow may be named by its folder.
  const id = command === "workflow" && namesFiles(args[0], 0) ? [offline.id] : [];
  const asked = [command, ...id, ...args.filter((arg, at) => !namesFiles(arg, at))];
  expect(timeless(await checkCase({ ...example, args: asked }, service.env))).toEqual(timeless(offline));
});
