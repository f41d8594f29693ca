import { describe, expect, it } from "vitest";
import { NESTED_PARTS } from "../../support/workflow.ts";
import { readWorkflow } from "../../support/workflow-answers.ts";

const T0 = Date.UTC(2025, 2, 3) / 1000;
const START = "** condor_scheduniv_exec.40.0 (CONDOR_DAGMAN) STARTING UP";
const exit = (code) => `**** condor_scheduniv_exec.40.0 (condor_DAGMAN) pid 9 EXITING WITH STATUS ${code}`;
const event = (state, id = "41.0") => `Event: ULOG_${state} for HTCondor Node a (${id}.0)`;
const ends = (id, how = "completed successfully") => [event("JOB_TERMINATED", id), `Node a job proc (${id}.0) ${how}.`];
const stamped = (stamp, messages) => messages.map((message, at) => `${stamp(10 + at)} ${message}\n`).join("");
const log = (...messages) => stamped((second) => `03/03/25 00:00:${second}`, [START, ...messages.flat()]);
const run = (text, files = {}) => readWorkflow({ "x.dag.dagman.out": text, ...files });
const nodeAfter = async (...messages) => (await run(log(...messages))).node("a");

describe("a node of several jobs", () => {
  const started = ["SUBMIT", "EXECUTE"].flatMap((state) => [event(state, "41.0"), event(state, "41.1")]);

  it.each([
    ["one has ended", [ends("41.0")], "Running", null],
    ["the other is held", [ends("41.0"), event("JOB_HELD", "41.1")], "Held", null],
    ["both have ended", [ends("41.1"), ends("41.0")], "Completed", "succeeded"],
    [
      "one failed and DAGMan removed the other",
      [ends("41.1", "failed with status 2"), event("JOB_ABORTED"), exit(1)],
      "Completed",
      "failed",
    ],
    ["one was removed", [ends("41.0"), event("JOB_ABORTED", "41.1")], "Removed", "failed"],
  ])("when %s", async (_, messages, state, outcome) => {
    expect(await nodeAfter(started, ...messages)).toMatchObject({ state, outcome, attemptCount: 1 });
  });

  it("goes on while HTCondor is still making its jobs", async () => {
    const first = [event("CLUSTER_SUBMIT", "41.-1"), event("SUBMIT"), event("EXECUTE"), ends("41.0")];
    expect(await nodeAfter(...first)).toMatchObject({ state: "Idle", outcome: null, attemptCount: 1 });
    expect(await nodeAfter(...first, event("CLUSTER_REMOVE", "41.-1"))).toMatchObject({ outcome: "succeeded" });
  });

  it.each([
    "JOB a {\n  error = a.$(Process).err\n  queue 2\n}\n",
    "JOB a @=end\n  error = a.$(Process).err\n  done = 1\n@end\n",
    "JOB a shared\nSUBMIT-DESCRIPTION shared {\n  error = a.$(Process).err\n}\n",
  ])("shows the stderr of the job that failed, by the inline description %j", async (dag) => {
    const files = { "x.dag": dag, "a.0.err": "fine\n", "a.1.err": "disk full\n" };
    const { node, workflows } = await run(log(started, ends("41.1", "failed with status 2")), files);
    expect((await node("a")).trouble).toMatchObject({ cause: "job", stderrTail: "disk full\n" });
    expect(workflows).toMatchObject([{ total: 1 }]);
  });
});

it("counts the nodes of nested splices and includes, and says which file it lacks", async () => {
  const { workflows } = await readWorkflow({
    "top.dag": "SPLICE one part.dag\nSPLICE two part.dag\nINCLUDE gone.dag\n",
    "part.dag": "JOB a a.sub\nSERVICE s s.sub\nINCLUDE more.dag\n",
    "more.dag": "JOB b b.sub\nJOB c c.sub\nINCLUDE part.dag\n",
  });
  expect(workflows).toMatchObject([{ name: "top", total: 6, notices: [expect.stringContaining("gone.dag")] }]);
});

it.each([false, true])("finds nested parts from DAGMan's working folder (reversed: %s)", async (reversed) => {
  const files = Object.entries(NESTED_PARTS);
  const { workflows } = await readWorkflow(Object.fromEntries(reversed ? files.reverse() : files));
  expect(workflows).toMatchObject([{ name: "top", total: 5, notices: [] }]);
});

it("ends at a file that splices itself from another folder", async () => {
  const { workflows } = await readWorkflow({
    "/w/top.dag": "SPLICE s a.dag\n",
    "/w/a.dag": "JOB a a.sub\nSPLICE s /w/a.dag DIR x\n",
  });
  expect(workflows).toMatchObject([{ name: "top", total: 1 }]);
});

it("takes a node that PRE_SKIP ended as done, from either log", async () => {
  const skip = [
    "Running PRE script of Node a...",
    "PRE Script of node a failed with status 7",
    "PRE_SKIP return value 7 indicates we are done (successfully) with node a",
  ];
  const monitor = `${T0} a PRE_SCRIPT_STARTED - local - 1\n${T0} a PRE_SCRIPT_FAILURE 7 local - 1\n`;
  for (const files of [
    { "x.dag.dagman.out": log(skip) },
    { "x.dag.dagman.out": log(skip, event("PRESKIP", "0.2147483647")) },
    { "x.dag": "JOB a a.sub\nPRE_SKIP a 7\n", "jobstate.log": monitor },
  ]) {
    expect((await readWorkflow(files)).workflows).toMatchObject([{ succeeded: 1, skipped: 1, failed: 0, retries: 0 }]);
  }
});

it("counts each refused submission once, in whichever order its two lines come", async () => {
  const [submitting, refused] = ["Submitting HTCondor Node a job(s)...", event("SUBMIT_FAILURE", "-1.-1")];
  const node = await nodeAfter(
    submitting,
    "Job submit try 1/2 failed",
    refused,
    submitting,
    refused,
    "Node submit failed after 2 tries.",
  );
  expect(node).toMatchObject({ attemptCount: 2, trouble: { cause: "submit" } });
});

it("quotes DAGMan's own error, and not its list of failed nodes", async () => {
  const noticesAfter = async (...messages) => (await run(log(...messages, exit(1)))).workflows[0].notices;
  expect(await noticesAfter("ERROR: a cycle exists in the dag")).toEqual([
    "DAGMan gave up: ERROR: a cycle exists in the dag",
  ]);
  const failed = [event("SUBMIT"), ends("41.0", "failed with status 1")];
  expect(await noticesAfter(...failed, "ERROR: the following Node(s) failed:", "   Error: Job proc failed")).toEqual(
    [],
  );
});

describe("stamps", () => {
  const messages = [START, event("SUBMIT"), event("EXECUTE"), ...ends("41.0"), exit(0)];

  it.each([
    [(second) => `2025-03-03 00:00:${second}`],
    [(second) => `2025-03-03T01:00:${second}.250+01:00`],
    [(second) => `2025/03/03 00:00:${second}`],
    [(second) => `${T0 + second}`],
    [(second) => `(${T0 + second}.123)`],
    [(second) => `3/3 00:00:${second}`],
  ])("read alike in format %#", async (stamp) => {
    const { workflows } = await run(stamped(stamp, messages));
    expect(workflows).toMatchObject([{ status: "succeeded", started: T0 + 10, ended: T0 + 15 }]);
  });

  it.each(["55", "01"])("that are decades out (year %s) add no time, and say so", async (year) => {
    const { workflows, reading } = await run(
      stamped((second) => `03/03/${second === 15 ? year : 25} 00:00:${second}`, messages),
    );
    expect(workflows).toMatchObject([{ status: "succeeded", wallSeconds: 4 }]);
    expect(reading.files).toMatchObject([{ problems: [{ caveat: "implausible-time" }] }]);
  });
});
