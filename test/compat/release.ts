// 0.1.0.tar.gz was written by release 0.1.0 and is never made again. README.md says what it holds.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { spawnService } from "../support/service.ts";

const ARCHIVE = fileURLToPath(new URL("0.1.0.tar.gz", import.meta.url));

/** When the data folder is opened, in epoch seconds. Alerts expire and tasks age, so today's date must not matter. */
export const OPENED = Date.parse("2026-12-28T01:00:00Z") / 1000;

/** One of the archive's JSON files. */
export function released(name: string) {
  return JSON.parse(execFileSync("tar", ["-xzOf", ARCHIVE, name], { encoding: "utf8", maxBuffer: 2 ** 24 }));
}

/** A copy of the archive's files, with their times. */
function unpackRelease() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "jobtrail-release-")));
  execFileSync("tar", ["-xzf", ARCHIVE, "-C", folder], { stdio: "pipe" });
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

/**
 * Today's `jobtrail serve` on a copy of the released data folder, with its clock set to `OPENED`. It is what
 * `spawnService` gives, and its `env` sets a command's clock too. `stop` deletes the copy.
 */
export async function serveReleasedData(args: string[] = []) {
  const { folder, remove } = unpackRelease();
  const offset = OPENED * 1000 - Date.now();
  const clock = { NODE_OPTIONS: `--import=${new URL(`clock.mjs?offset=${offset}`, import.meta.url)}` };
  const data = join(folder, "data");
  const service = await spawnService(data, args, { env: clock });
  service.s3.config.systemClockOffset = offset;
  return {
    ...service,
    folder,
    data,
    env: { ...service.env, ...clock },
    secrets: JSON.parse(readFileSync(join(folder, "secrets.json"), "utf8")),
    stop: (signal?: NodeJS.Signals) => service.stop(signal).finally(remove),
  };
}
