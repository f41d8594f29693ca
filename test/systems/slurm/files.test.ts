import { describe, expect, it } from "vitest";
import { attempt, COLUMNS, jobcomp, json, SECRET, T0, table, WORKLOAD } from "../../support/slurm.ts";
import { everythingIn, stripAs } from "../../sync/strip-support.ts";
import { readSlurm } from "./support.ts";

const NAMES = ["a|b", "two\nlines", "x JobState=FAILED y|", "größe"];
const named = NAMES.map((name, place) => attempt(place + 1, { name, steps: [["batch", 5, 5]] }));
const nameFirst = ["JobName", ...COLUMNS.slice(0, -1)];

it.each([
  ["last", table(named)],
  ["second", table(named, ["JobID", "JobName", ...COLUMNS.slice(1, -1)])],
  ["before the last pipe of -p", table(named, [...COLUMNS, ""])],
  ["in lines that end in blanks and CRLF", table(named).replaceAll("\n", "  \r\n")],
  ["in jobcomp", jobcomp(named)],
])("reads pipes and newlines in a name that comes %s", async (_, text) => {
  const { all, problems } = await readSlurm(text);
  expect([all.map(({ name }) => name), problems]).toEqual([NAMES, []]);
});

it("reads local times in the zone given, and the hour that occurs twice by the run's length", async () => {
  const columns = { Submit: "2024-10-27T02:10:00", Start: "2024-10-27T02:20:00", End: "2024-10-27T02:20:00" };
  const { jobs } = await readSlurm(table([attempt(1, { columns })]), { timezone: "Europe/Zurich" });
  const started = Date.UTC(2024, 9, 27, 0, 20) / 1000;
  expect(jobs[1]).toMatchObject({ started, ended: started + 3600 });
});

it.each([
  ["2000Mc", 8000],
  ["1.50Gn", 3072],
  ["0n", null],
])("reads the memory request %s of Slurm before 21.08", async (request, megabytes) => {
  const { jobs } = await readSlurm(`JobID|State|NCPUS|NNodes|ReqMem\n1|PENDING|4|2|${request}\n`);
  expect(jobs[1].memoryRequestedMb).toBe(megabytes);
});

it.each([
  ["gres/gpu:a100=2,gres/gpu=2,gres/gpumem=80G", 2],
  ["gres/gpu:a100=2,gres/gpu:v100=1", 3],
])("counts the GPUs in %s once", async (list, gpus) => {
  expect((await readSlurm(table([attempt(1, { columns: { AllocTRES: `cpu=2K,${list}` } })]))).hours).toEqual([
    2048,
    gpus,
  ]);
});

describe("an answer says what it lacks", () => {
  const whole = table(WORKLOAD);
  const future = table([attempt(1, { columns: { End: "2106-02-07T06:28:16" } })]);
  const polls = [0, 3600, 9000].map((from) => `sacct: polled from ${T0 + from} to ${T0 + from + 3600}\n`);

  it.each([
    ["padded output", "JobID   State\n------- -------\n1       FAILED\n", "unread-files", "with -P"],
    ["no header", whole.slice(whole.indexOf("\n") + 1), "unread-files", "without -n"],
    ["an error in place of output", "sacct: error: Problem talking to the database\n", "unread-files", "an error"],
    ["a row that lost its end", whole.replace(/(\n5\|.{30}).*/, "$1"), "unread-files", "does not fit"],
    ["a table cut short", whole.slice(0, -40), "unread-files", "sacct.txt"],
    ["JSON cut short", json(WORKLOAD).slice(0, 5000), "unread-files", "sacct.txt"],
    ["jobcomp cut short", jobcomp(WORKLOAD).slice(0, -60), "unread-files", "sacct.txt"],
    ["default columns", "JobID|AllocCPUS|State\n1|2|FAILED\n", "missing-columns", "User,End,ElapsedRaw,AllocTRES"],
    [
      "a start decades back",
      table([attempt(1, { columns: { Start: "2001-03-03T08:00:00" } })]),
      "implausible-time",
      "2001-03-03",
    ],
    ["an end in the future", future, "implausible-time", "2106-02-07"],
    ["a gap between polls", whole + polls.join(""), "missing-polls", "2025-03-03T10:00:00Z to 2025-03-03T10:30:00Z"],
  ])("after %s", async (_, text, kind, words) => {
    expect((await readSlurm(text)).caveats).toContainEqual({
      kind,
      host: "local",
      message: expect.stringContaining(words),
    });
  });

  it.each([table([]), json([]), whole + polls[0] + polls[1]])("and no more", async (text) => {
    expect(await readSlurm(text)).toMatchObject({ statuses: ["read"], caveats: [] });
  });
});

describe.each([
  ["SubmitLine last", table(WORKLOAD, [...COLUMNS, "SubmitLine"])],
  ["SubmitLine before the name", table(WORKLOAD, [...COLUMNS.slice(0, -1), "SubmitLine", "JobName"])],
  ["SubmitLine in the middle", table(WORKLOAD, nameFirst.toSpliced(9, 0, "SubmitLine"))],
  ["JSON", json(WORKLOAD.slice(0, 3))],
  ["jobcomp", jobcomp([...named, ...WORKLOAD])],
])("what sync sends of %s", (_, text) => {
  const strip = stripAs("saved.txt", text);

  it("reads as the file does, and neither gives the secret", async () => {
    const everything = await everythingIn({ "saved.txt": text });
    expect(await everythingIn({ "saved.txt": await strip(text, 50) })).toEqual(everything);
    expect(everything.files[0].status).toBe("read");
    expect(JSON.stringify(everything)).not.toContain(SECRET);
  });

  it("holds no secret wherever the file is cut, or loses a line", async () => {
    expect(text).toContain(SECRET);
    for (let cut = 0; cut < text.length; cut += 37) {
      expect(String(await strip(text.slice(0, cut)))).not.toContain(SECRET);
    }
    const lines = text.split("\n");
    for (let lost = 0; lost < Math.min(30, lines.length); lost++) {
      expect(String(await strip(lines.toSpliced(lost, 1).join("\n")))).not.toContain(SECRET);
    }
  });
});

it("refuses a record of more than 16 MB", async () => {
  const { statuses } = await readSlurm(table(WORKLOAD) + "x".repeat(17 * 2 ** 20), { chunkBytes: 2 ** 22 });
  expect(statuses).toEqual(["refused"]);
});
