import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { siteReport } from "../../lib/questions/report.ts";
import { randomPool } from "../support/condor-log.ts";
import { read } from "../support/read.ts";

const { text, counts, sites } = randomPool({ seed: 9, jobs: 8, sites: ["Zürich", "東京"] });
const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");

it.each([
  ["a byte-order mark", `\ufeff${text}`],
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
  ["gzip", gzipSync(text)],
  ["gzip in two members", Buffer.concat([gzipSync(text.slice(0, 1000)), gzipSync(text.slice(1000))])],
  ["gzip with padding after it", Buffer.concat([gzipSync(text), Buffer.alloc(600)])],
  ["gzip of UTF-16", gzipSync(utf16)],
])("reads %s like the clean file, in reads of any size", async (_, content) => {
  for (const chunkBytes of [1, 7, 65_536]) {
    const { dataset, files } = await read({ "job.log": content }, { chunkBytes });
    expect(await siteReport(dataset, ["local"])).toMatchObject({ counts, sites });
    expect(files).toMatchObject([{ status: "read", problems: [] }]);
  }
});

it("keeps what it could unpack of a gzip file that is cut short, and says so", async () => {
  const packed = gzipSync(text);
  const { files } = await read({ "job.log.gz": packed.subarray(0, packed.length * 0.8) });
  expect(files).toMatchObject([{ status: "partial", problems: [{ code: "broken-gzip" }] }]);
  expect(files[0].bytesRead).toBeGreaterThan(text.length / 3);
});

it("refuses a gzip file that unpacks to hundreds of times its size, and keeps the jobs before that", async () => {
  const filler = gzipSync(`${" ".repeat(65_535)}\n`.repeat(128));
  const { dataset, files } = await read({ "bomb.gz": Buffer.concat([gzipSync(text), ...Array(100).fill(filler)]) });
  expect(files[0].status).toBe("refused");
  expect(files[0].problems.at(-1).message).toContain("limit of 200 times");
  expect((await siteReport(dataset, ["local"])).counts).toEqual(counts);
});
