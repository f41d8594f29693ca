import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseAttributes } from "../../../lib/systems/pbs/parse/attributes.ts";
import { pooled } from "../../../lib/systems/pbs/parse/text.ts";
import { durationSeconds, fromText, sizeKb } from "../../../lib/systems/pbs/parse/values.ts";
import { jobsOf, record } from "../../support/pbs.ts";

describe("values", () => {
  it.each([
    ["640:00:00", 2_304_000],
    ["19:23:4", 69_784],
    ["3:08:16:40", 289_000],
    ["12767", 12_767],
    ["01:30.7", 90],
    ...["", "-5", "1:2:3:4:5", "1::2", "1:", "5.", "1h", "9".repeat(30)].map((text) => [text, undefined]),
  ])("the duration %j is %j seconds", (text, seconds) => expect(fromText(durationSeconds, text)).toBe(seconds));

  it.each([
    ["9950528kb", 9_950_528],
    ["30GB", 30 * 1024 ** 2],
    ["2tb", 2 * 1024 ** 3],
    ["1pb", 1024 ** 4],
    ["512kw", 4096],
    ["1024w", 8],
    ["4096", 4],
    ["2048b", 2],
    ["12.5M", 12_800],
    ...["", "kb", "-1kb", "4xb", "4kbb", "4 kb"].map((text) => [text, undefined]),
  ])("the size %j is %j kB", (text, kilobytes) => expect(fromText(sizeKb, text)).toBe(kilobytes));

  it.each([
    ["exec_host=a/0*0 exec_vnode=(a:ncpus=3:mem=1gb)+(b:mem=1gb:ncpus=5)", 8],
    ["exec_host=a/0*13+b/0-1,5,11+c/7+d Resource_List.select=1", 19],
    ["exec_host=a/0*0 Resource_List.select=3:ncpus=8:mem=4gb+mem=64gb+ncpus=2", 27],
    ["Resource_List.nodes=n1:ppn=2+3:ppn=4 Resource_List.ncpus=1", 14],
    ["Resource_List.procs=6 Resource_List.ncpus=1", 6],
    ["Resource_List.procs=many Resource_List.ncpus=2", 2],
    ["queue=batch", null],
  ])("%s has %j cores", async (message, cores) => {
    expect((await jobsOf(record(0, "Q", "1.srv", message)))["1.srv"].cores).toBe(cores);
  });

  it("never takes one name for another that it has cached", () => {
    const name = fc.string({ unit: fc.constantFrom("a", "b", "é", "\0"), minLength: 1, maxLength: 70 });
    fc.assert(
      fc.property(name, (text) => pooled(text) === text),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe("attributes", () => {
  it.each([
    ['account="sea ice; run=2" queue=a', { account: "sea ice; run=2", queue: "a" }],
    ["jobname=fit 3 of 9  queue=a ", { jobname: "fit 3 of 9", queue: "a" }],
    ["jobname= queue=a=b", { jobname: "", queue: "a=b" }],
    ['jobname="open queue=a', { jobname: '"open', queue: "a" }],
    [`note='say "queue=x" now' x=1`, { note: 'say "queue=x" now', x: "1" }],
    ["stray words 9x=1 queue=a", { queue: "a" }],
    ["exec_host=n/0 -L tasks=2:lprocs=4", { exec_host: "n/0", tasks: "2:lprocs=4" }],
    ["user=ann jobname=x user=root queue=a queue=b", { user: "ann", jobname: "x", queue: "b" }],
  ])("%s", (message, attributes) => expect({ ...parseAttributes(message) }).toEqual(attributes));

  it("keeps a key called __proto__ as text", () => {
    expect(Object.entries(parseAttributes("__proto__=1"))).toEqual([["__proto__", "1"]]);
  });

  it("splits any message as a plain regular expression does, whatever it has learned to expect", () => {
    const attribute = /(?<=^| )([A-Za-z_][\w.-]*)=(?:(["'])(.*?)\2(?= |$)|(.*?)(?= [A-Za-z_][\w.-]*=|$))/g;
    const pieces = [
      "end=",
      "start=",
      "starts=",
      "Resource_List.mem=",
      "Resource_List.pmem=",
      "a=",
      " ",
      " ",
      '"',
      "'",
      "7",
      " -L",
    ];
    const messages = fc
      .array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" })
      .map((parts) => parts.join(""));
    const splitsAlike = (message) => {
      const plain = Array.from(message.matchAll(attribute), ([, key, , quoted, bare]) => [
        key,
        quoted ?? bare.trimEnd().replace(/ -L$/, ""),
      ]);
      expect({ ...parseAttributes(message) }).toEqual(Object.fromEntries(plain));
    };
    fc.assert(fc.property(messages, splitsAlike), { seed: 1, numRuns: 1500 });
  });
});
