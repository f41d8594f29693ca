import { describe, expect, it } from "vitest";
import { describePegasus } from "../../../lib/systems/pegasus/describe.ts";
import { hold, logText, submit } from "../../support/condor-log.ts";
import { T0, workflowFiles } from "../../support/workflow.ts";
import { readWorkflow } from "../../support/workflow-answers.ts";

/** Each step is `STATE` or `STATE id-or-code`, a second after the one before. */
function jobstate(...steps) {
  const line = (step, index) => {
    const [state, value = state.startsWith("PRE") ? "-" : "7.0"] = step.split(" ");
    return `${T0 + index} a ${state} ${value} campus -\n`;
  };
  return steps.map(line).join("");
}

const nodeAfter = async (steps, more = {}) =>
  (await readWorkflow({ "jobstate.log": jobstate(...steps), ...more })).node("a");

const RUN = ["SUBMIT", "EXECUTE"];
const POST = ["POST_SCRIPT_STARTED", "POST_SCRIPT_TERMINATED"];

describe("a node's state and outcome", () => {
  it.each([
    [["PRE_SCRIPT_STARTED"], "Wait", null],
    [["PRE_SCRIPT_STARTED", "PRE_SCRIPT_SUCCESS"], "Wait", null],
    [["PRE_SCRIPT_STARTED", "PRE_SCRIPT_FAILURE 3"], "Completed", "failed"],
    [["PRE_SCRIPT_STARTED", "PRE_SCRIPT_FAILURE 3", "PRESKIP"], "Completed", "succeeded"],
    [["SUBMIT_FAILURE -"], "Completed", "failed"],
    [["PRE_SCRIPT_STARTED", "PRE_SCRIPT_SUCCESS", "SUBMIT"], "Idle", null],
    [RUN, "Running", null],
    [["EXECUTE", "SUBMIT"], "Running", null],
    [[...RUN, "GRID_SUBMIT", "IMAGE_SIZE", "JOB_SUSPENDED", "SOMETHING_NEW"], "Running", null],
    [[...RUN, "JOB_EVICTED"], "Idle", null],
    [[...RUN, "SHADOW_EXCEPTION"], "Idle", null],
    [[...RUN, "JOB_RECONNECT_FAILED"], "Idle", null],
    [[...RUN, "JOB_HELD_REASON"], "Held", null],
    [[...RUN, "JOB_HELD", "JOB_RELEASED"], "Idle", null],
    [[...RUN, "JOB_TERMINATED"], "Completed", null],
    [[...RUN, "JOB_TERMINATED", "JOB_SUCCESS -"], "Completed", "succeeded"],
    [[...RUN, "JOB_TERMINATED", "JOB_FAILURE -9"], "Completed", "failed"],
    [[...RUN, "JOB_FAILURE 1", "JOB_SUCCESS 0"], "Completed", "failed"],
    [[...RUN, "JOB_FAILURE 1", ...POST], "Completed", null],
    [[...RUN, "JOB_FAILURE 1", ...POST, "POST_SCRIPT_SUCCESS 0"], "Completed", "succeeded"],
    [[...RUN, "JOB_SUCCESS 0", ...POST, "POST_SCRIPT_FAILURE 1"], "Completed", "failed"],
    [[...RUN, "JOB_ABORTED"], "Removed", "failed"],
    [[...RUN, "JOB_ABORTED", "JOB_FAILURE -1002", ...POST, "POST_SCRIPT_FAILURE 1"], "Removed", "failed"],
  ])("after %j is %s, %s", async (steps, state, outcome) => {
    expect(await nodeAfter(steps)).toMatchObject({ state, outcome, attemptCount: 1 });
  });

  it.each(["SCRIPT POST a check.sh", "SCRIPT DEFER 4 60 POST a check.sh", "script post ALL_NODES check.sh"])(
    "stays open after the job's own verdict, given %s",
    async (line) => {
      const node = await nodeAfter([...RUN, "JOB_TERMINATED", "JOB_SUCCESS 0"], { "x.dag": `JOB a a.sub\n${line}` });
      expect(node).toMatchObject({ state: "Completed", outcome: null });
    },
  );

  it("is Wait until it starts, unless the DAG or a rescue file marks it done", async () => {
    const { detail } = await readWorkflow({
      "x.dag": "JOB a a.sub\nJOB b a.sub DONE\nJOB c a.sub\nRETRY typo 2\n",
      "x.dag.rescue001": "# DONE a\nDONE c\n",
    });
    const { nodes, status, unsubmitted } = await detail();
    expect(nodes.map(({ name, state, outcome }) => [name, state, outcome])).toEqual([
      ["a", "Wait", null],
      ["b", "Completed", "succeeded"],
      ["c", "Completed", "succeeded"],
    ]);
    expect([status, unsubmitted]).toEqual(["planned", 1]);
  });

  it("is Removed if the workflow was removed under it, but not in the run that follows", async () => {
    const nodes = [{ name: "a", attempts: [{ end: "running" }] }, { name: "b", attempts: [{}] }, { name: "c" }];
    const files = workflowFiles({ nodes, exit: 2 });
    const removed = await readWorkflow(files);
    expect(removed.workflows).toMatchObject([{ status: "removed", counts: { Removed: 1, Completed: 1, Wait: 1 } }]);
    expect((await removed.node("a")).attempt).toMatchObject({ lastState: "EXECUTE", cause: "workflow-ended" });

    files["jobstate.log"] +=
      `${T0 + 900} INTERNAL *** DAGMAN_STARTED 200.0 ***\n${T0 + 901} a SUBMIT 201.0 campus - 9\n`;
    const rerun = await readWorkflow(files);
    expect(rerun.workflows[0].status).toBe("running");
    expect((await rerun.node("a")).attempts.map(({ state }) => state)).toEqual(["Removed", "Idle"]);
  });
});

describe("attempts", () => {
  it("that ended with no verdict in the log are not taken for removed when the workflow fails", async () => {
    const log = `${jobstate(...RUN, "SUBMIT 8.0", "JOB_TERMINATED 8.0")}${T0 + 9} INTERNAL *** DAGMAN_FINISHED 1 ***\n`;
    const { attempts } = await (await readWorkflow({ "jobstate.log": log })).node("a");
    expect(attempts.map(({ state }) => state)).toEqual(["Running", "Completed"]);
  });

  it("have the times and codes of each step, and their events numbered from 1", async () => {
    const steps = ["PRE_SCRIPT_STARTED", "PRE_SCRIPT_SUCCESS", ...RUN, "JOB_EVICTED", "EXECUTE", "JOB_TERMINATED"];
    const { attempt } = await nodeAfter([...steps, "JOB_FAILURE 2", ...POST, "POST_SCRIPT_FAILURE 1"]);
    expect(attempt).toMatchObject({
      pre: { start: T0, done: T0 + 1, exitCode: 0 },
      main: { start: T0 + 5, done: T0 + 6, exitCode: 2 },
      post: { start: T0 + 8, done: T0 + 9, exitCode: 1 },
      job: { host: "local", system: "condor", id: "7.0" },
    });
    expect(attempt.events.at(-1)).toEqual({
      number: 11,
      at: T0 + 10,
      state: "POST_SCRIPT_FAILURE",
      code: 1,
      reason: null,
    });
  });

  it("begin with a new cluster, but not with another process of the same one", async () => {
    const { attempts } = await nodeAfter([
      "SUBMIT 007.000",
      "SUBMIT 7.1",
      "JOB_FAILURE 1",
      "SUBMIT_FAILURE 7.0",
      "SUBMIT 8.0",
    ]);
    expect(attempts.map(({ schedId }) => schedId)).toEqual(["7.0", null, "8.0"]);
  });

  it("outlive a rewritten log, and count once when it is written again", async () => {
    const first = jobstate(...RUN, "JOB_FAILURE 1");
    const later = first.replaceAll("7.0", "9.0").replaceAll(/^\d+/gm, (at) => String(Number(at) + 100));
    const versions = [first, later, first + later].map((content) => ({ path: "jobstate.log", content }));
    for (const count of [2, 3]) {
      const { attempts } = await (await readWorkflow(versions.slice(0, count))).node("a");
      expect(attempts.map(({ schedId, events }) => [schedId, events.length])).toEqual([
        ["7.0", 3],
        ["9.0", 3],
      ]);
    }
  });

  it("skip a damaged line and say where it is, wait for a half-written one, and ignore a superseded log", async () => {
    const good = jobstate(...RUN);
    const { node, reading } = await readWorkflow({
      "jobstate.log": `${good}garbage\n${"x".repeat(200_000)}\n${T0 + 5} a JOB_HELD 7.0 campus -\n${T0 + 6} a JOB_RELEASED 7.0 campus -`,
      "jobstate.log.000": jobstate("SUBMIT 3.0"),
    });
    expect(await node("a")).toMatchObject({ state: "Held", attemptCount: 1 });
    expect(
      reading.files.map(({ status, problems }) => [status, problems.map(({ code, offset }) => [code, offset])]),
    ).toEqual([
      [
        "partial",
        [
          ["stray-line", good.length],
          ["stray-line", good.length + 8],
          ["unfinished-line", expect.any(Number)],
        ],
      ],
      ["read", [["superseded", 0]]],
    ]);
  });
});

describe("jobstate.log with .dagman.out", () => {
  const nodes = [
    { name: "a", attempts: [{ end: "refused", reason: "no such file" }, { exitCode: 1 }, {}] },
    { name: "b", parents: ["a"], attempts: [{ end: "held", reason: "out of memory" }] },
    { name: "c", parents: ["a"], attempts: [{ end: "refused", reason: "queue is full" }] },
  ];
  const files = workflowFiles({ nodes });

  it("gains the refusals and reasons that the monitor misses, while `parse` keeps to one log", async () => {
    const { detail, reading } = await readWorkflow(files);
    const { nodes, troubles } = await detail();
    expect(nodes[0].attempts.map(({ cause }) => cause)).toEqual(["submit", "job", null]);
    expect(troubles.map(({ why }) => why)).toEqual([
      "The job is held: out of memory.",
      "HTCondor refused the submission: ERROR: queue is full.",
    ]);
    const parsed = await describePegasus(reading);
    expect(Object.entries(parsed.nodes).map(([name, { attempts }]) => [name, attempts.length])).toEqual([
      ["a", 2],
      ["b", 1],
    ]);
  });

  it.each([0, -5 * 3600])(
    "gives the same attempts wherever either log stops, with the zone %d s out",
    async (zoneSeconds) => {
      const zoned = workflowFiles({ nodes, zoneSeconds });
      const story = async (some) =>
        (await (await readWorkflow(some)).detail()).nodes.map(({ attempts }) =>
          attempts.map(({ state, outcome, events }) => [
            state,
            outcome,
            events.map(({ state, at }) => `${state} ${at}`),
          ]),
        );
      const whole = await story(files);
      const lines = zoned["jobstate.log"].split(/(?<=\n)/);
      for (let kept = 1; kept <= lines.length; kept++) {
        expect(await story({ ...zoned, "jobstate.log": lines.slice(0, kept).join("") })).toEqual(whole);
      }
      const submitted = (nodes) => nodes.map((attempts) => attempts.filter(([, , events]) => events.length > 1));
      const dagmanLines = zoned["survey-0.dag.dagman.out"].split(/(?<=\n)/);
      for (let kept = 1; kept <= dagmanLines.length; kept++) {
        const cut = { ...zoned, "survey-0.dag.dagman.out": dagmanLines.slice(0, kept).join("") };
        expect(submitted(await story(cut))).toEqual(submitted(whole));
      }
    },
  );

  it("says by how much the zone setting is wrong", async () => {
    const chicago = workflowFiles({ nodes, zoneSeconds: -6 * 3600 });
    expect((await readWorkflow(chicago)).workflows[0].notices).toEqual([expect.stringContaining("6 h further west")]);
    expect((await readWorkflow(chicago, { timezone: "America/Chicago" })).workflows[0].notices).toEqual([]);
  });

  it("takes a hold's reason from the job's own log when there is no .dagman.out", async () => {
    const log = logText([submit("7.0", T0, { dagNode: "a" }), hold("7.0", T0 + 2, { reason: "disk quota" })]);
    expect((await nodeAfter([...RUN, "JOB_HELD"], { "x.dag.nodes.log": log })).trouble.holdReason).toBe("disk quota");
  });
});
