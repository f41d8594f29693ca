import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { MAX_RECORD_BYTES } from "../../../lib/systems/condor/parse/damage.ts";
import { CONDOR_FORMATS } from "../../../lib/systems/condor/parse/formats.ts";
import { eventText, execute, hold, logText, randomPool, submit, T0, terminate } from "../../support/condor-log.ts";
import { jobsIn, parse } from "./support.ts";

describe.each(["text", "xml", "json"])("a damaged %s log", (encoding) => {
  const [first, second, third] = ["1.0", "1.1", "1.2"].map((id) =>
    eventText(execute(id, T0, { site: "A" }), { encoding }),
  );
  const outcome = async (log) => {
    const { jobs, problems, status } = await parse(log);
    return [Object.keys(jobs).join(), status, ...problems];
  };

  it("leaves an unfinished tail, with no problem", async () => {
    expect(await outcome(first + second.slice(0, -3))).toEqual(["1.0", "partial"]);
  });

  it("needs no last newline", async () => {
    expect(await outcome(first + second.trimEnd())).toEqual(["1.0,1.1", "read"]);
  });

  it("drops an event that breaks off after any of its lines, and reads the next", async () => {
    for (let end = second.indexOf("\n") + 1; end < second.length; end = second.indexOf("\n", end) + 1) {
      expect(await outcome(first + second.slice(0, end) + third)).toEqual([
        "1.0,1.2",
        "partial",
        ["unfinished-event", first.length],
      ]);
    }
  });

  it("skips stray lines with one problem", async () => {
    expect(await outcome(`${first}\nhello\nworld\n${second}`)).toEqual([
      "1.0,1.1",
      "partial",
      ["stray-line", first.length + 1],
    ]);
  });

  it("drops NULs between and within events", async () => {
    const [ids, , ...problems] = await outcome(
      first + "\0".repeat(3 * MAX_RECORD_BYTES) + second + third.replace("A", "\0A").replace("1", "\x001"),
    );
    expect([ids, problems[0]]).toEqual(["1.0,1.1,1.2", ["nul-bytes", first.length]]);
  });

  it("skips an oversized event, and reads one just within the limit", async () => {
    const held = (id, length) => eventText(hold(id, T0, { reason: "x".repeat(length) }), { encoding });
    const log = first + held("2.0", 3 * MAX_RECORD_BYTES) + second + held("3.0", MAX_RECORD_BYTES - 1000);
    expect(await outcome(log)).toEqual(["1.0,1.1,3.0", "partial", ["oversized-event", first.length]]);
  });

  it.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a byte-order mark", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["gzip", (text) => gzipSync(text)],
    ["tabs as spaces", (text) => text.replaceAll("\t", "    ")],
    ["trailing blanks", (text) => text.replaceAll("\n", "  \n")],
    ["a prompt above", (text) => `$ cat job.log\n${text}`],
  ])("reads like a clean one with %s", async (_name, saved) => {
    const text = logText(randomPool({ jobs: 10 }).events, { encoding });
    expect(await jobsIn(saved(text))).toEqual(await jobsIn(text));
    expect((await parse(saved(text))).status).toBe("read");
  });
});

describe.each(["xml", "json"])("%s", (encoding) => {
  const [first, second] = [submit("1.0", T0), terminate("1.0", T0 + 5)].map((each) => eventText(each, { encoding }));

  it("finds the next event wherever the one before was cut off", async () => {
    const cutOff = eventText(hold("2.0", T0, { reason: "a {b} <c>" }), { encoding });
    for (let end = 1; end < cutOff.trimEnd().length; end++) {
      const { jobs, status } = await parse(first + cutOff.slice(0, end) + second);
      expect([end, Object.keys(jobs), jobs["1.0"].state, status]).toEqual([end, ["1.0"], "Completed", "partial"]);
    }
  });

  it("survives nesting without end", async () => {
    const deep = (encoding === "xml" ? '<c><a n="x">' : '{"x":').repeat(100_000);
    expect(await parse(`${first}${deep}\n${second}`)).toMatchObject({ status: "partial", events: 2 });
  });

  it("reads events that a tool has wrapped, or put on one line", async () => {
    const wrapped =
      encoding === "xml"
        ? `<?xml version="1.0"?>\n<classads>\n${first}${second}</classads>\n`
        : `[\n${first},\n${second}]\n`;
    expect(await parse(wrapped)).toMatchObject({ events: 2, problems: [], status: "read" });
    expect(await parse((first + second).replace(/\n */g, ""))).toMatchObject({ events: 2, problems: [] });
  });
});

it.each([
  [
    "kickstart XML",
    '<?xml version="1.0"?>\n<invocation xmlns="http://pegasus.isi.edu/schema/invocation"><data>&lt;a n="EventTypeNumber"&gt;</data></invocation>',
  ],
  ["qstat JSON", '{\n  "timestamp": 1740960000,\n  "Jobs": { "1.pbs": { "job_state": "R" } }\n}'],
  ["qstat XML", "<Data><Job><Job_Id>1.pbs</Job_Id></Job></Data>"],
  ["condor_q -xml", '<classads>\n<c>\n<a n="ClusterId"><i>1</i></a>\n</c>\n</classads>'],
  ["a .dagman.out", "03/03/25 10:00:00 Event: ULOG_SUBMIT for HTCondor Node A (1.0.0) {03/03/25 10:00:00}\n"],
  ["crab status", "CRAB project directory:\t/work/crab_a\nJobs status:   finished  100.0% (10/10)\n"],
])("does not claim %s", (_name, head) => {
  expect(CONDOR_FORMATS.map((format) => format.claim(Buffer.from(head), "job.log"))).toEqual([null, null, null]);
});

it("says why a text log whose lines end with CR alone is not read", async () => {
  const log = logText([submit("1.0", T0)]).replaceAll("\n", "\r");
  expect(await parse(log)).toMatchObject({ status: "partial", problems: [["bare-cr", 0]] });
});
