// packed/ holds 40 PBS jobs for each stream, packed by the xz, zstd, bzip2 and tar programs themselves.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { describe, expect, it } from "vitest";
import { findInputs } from "../../lib/offline/inputs.ts";
import { caveatsOf } from "../../lib/questions/caveats.ts";
import { walk } from "../../lib/sync/walk.ts";
import { folderWith } from "../support/cli.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";
import { jobsOf } from "../support/pbs.ts";
import { read } from "../support/read.ts";

const packed = (name) => readFileSync(new URL(`packed/${name}`, import.meta.url));
const jobCount = async (content, options?) => Object.keys(await jobsOf({ log: content }, options)).length;
const statuses = ({ files }) => Object.fromEntries(files.map(({ path, status }) => [path, status]));

async function tar(files) {
  const entries = Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body }));
  return Buffer.from(await packTar(entries));
}

describe.each(["xz", "zst", "bz2"])("a .%s file", (suffix) => {
  it("gives all of its streams, in reads of any size", async () => {
    for (const chunkBytes of [1, 65_536])
      expect(await jobCount(packed(`two-streams.${suffix}`), { chunkBytes })).toBe(80);
  });

  it("that is cut short keeps what came before, and says so", async () => {
    const content = packed(`two-streams.${suffix}`).subarray(0, -200);
    expect(await jobCount(content)).toBeGreaterThanOrEqual(40);
    const { files, dataset } = await read({ log: content });
    expect(files).toMatchObject([{ status: "partial" }]);
    expect(await caveatsOf(dataset, { hosts: ["local"] })).toContainEqual(
      expect.objectContaining({ kind: "unread-files" }),
    );
  });
});

describe("a tar archive", () => {
  const log = logText([submit("1.0", T0)]);

  it("gives its logs, packed or not, and nothing else", async () => {
    expect(statuses(await read({ "a.tar.xz": packed("nested.tar.xz") }))).toEqual({
      "a.tar.xz/logs/one.xz": "read",
      "a.tar.xz/logs/two": "read",
    });
  });

  it("may hold archives, and no member's path leaves it", async () => {
    const inner = gzipSync(await tar({ "../../job.log": log }));
    expect(statuses(await read({ "a.tar": await tar({ "./b.tgz": inner }) }))).toEqual({
      "a.tar/b.tgz/job.log": "read",
    });
  });

  it("with no log in it is not missing input", async () => {
    const reading = await read({ "data.tgz": gzipSync(await tar({ "table.csv": "1,2\n" })) });
    expect(statuses(reading)).toEqual({ "data.tgz": "unknown" });
  });

  it("that is cut short keeps the logs before the cut, and is refused", async () => {
    const whole = await tar({ "a.log": log, "b.log": log });
    expect(statuses(await read({ "a.tar": whole.subarray(0, 1200) }))).toEqual({
      "a.tar/a.log": "read",
      "a.tar": "refused",
    });
  });
});

it("walks folders that all link to each other once each, under their own names", async () => {
  const names = [..."abcdefgh"];
  const root = folderWith(Object.fromEntries(names.map((name) => [`${name}/job.log`, ""])));
  const outside = folderWith({ "job.log": "" });
  mkdirSync(join(root, "empty"));
  for (const from of [...names, "empty"])
    for (const to of [...names, "empty"]) symlinkSync(join(root, to), join(root, from, `0-${to}`));
  for (const link of ["x", "y"]) symlinkSync(outside, join(root, link));
  const expected = [...names, "x"].map((name) => `${name}/job.log`);
  expect((await findInputs([root])).map(({ path }) => path.slice(root.length + 1))).toEqual(expected);
  expect((await walk(root, {})).files.map(({ path }) => path)).toEqual(expected);
  expect(await findInputs([root], { include: ["y/**"] })).toMatchObject([{ path: `${root}/y/job.log` }]);
});
