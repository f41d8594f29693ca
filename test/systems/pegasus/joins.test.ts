import { describe, expect, it } from "vitest";
import { yamlRecord } from "../../support/pegasus-records.ts";
import { CHILD_UUID, hierarchy, inFolder, plainDag, T0, UUID, workflowFiles } from "../../support/workflow.ts";
import { readWorkflow } from "../../support/workflow-answers.ts";

const without = (files, pattern) => Object.fromEntries(Object.entries(files).filter(([path]) => !pattern.test(path)));
const streamsOf = async (files, name = "a") =>
  (await (await readWorkflow(files)).node(name)).attempts.map(({ stdoutFile, stderrFile }) => [stdoutFile, stderrFile]);
const rotated = (suffix) => [`00/00/a.out${suffix}`, `00/00/a.err${suffix}`];
const NONE = [null, null];

describe("rotated output", () => {
  const build = (...attempts) => workflowFiles({ nodes: [{ name: "a", attempts }] });
  const unnamed = { schedId: undefined };

  it("is counted over the attempts that had a job and a POST script", async () => {
    const files = build(
      { end: "pre-fails" },
      { ...unnamed, exitCode: 1 },
      { end: "refused" },
      { end: "removed" },
      { end: "running" },
    );
    expect(await streamsOf(files)).toEqual([NONE, rotated(".000"), NONE, rotated(".001"), rotated("")]);
  });

  it("goes by the job that a record names, when the numbers are out of step", async () => {
    const files = build({ exitCode: 1 }, {});
    const shifted = Object.entries(files).map(([path, text]) => [
      path.replace(".001", ".002").replace(".000", ".001"),
      text,
    ]);
    expect(await streamsOf(Object.fromEntries(shifted))).toEqual([rotated(".001"), rotated(".002")]);
  });

  it.each([[{}], [unnamed]])("wins over the plain file that lingers in a bucket (%j)", async (record) => {
    const files = build({ ...record, exitCode: 1 }, { end: "idle" });
    expect(await streamsOf({ ...files, "00/00/a.out": files["00/00/a.out.000"] })).toEqual([rotated(".000"), NONE]);
  });

  it("is stood in for by the plain file until it arrives", async () => {
    const files = { ...without(build({}), /\.000$/), "00/00/a.out": yamlRecord() };
    expect(await streamsOf(files)).toEqual([["00/00/a.out", null]]);
  });
});

describe("a node's files", () => {
  const files = workflowFiles({ nodes: [{ name: "a", site: "planned", attempts: [{ site: "actual" }] }] });

  it.each([
    ["the braindump", /braindump/],
    ["the DAG", /\.dag$/],
    ["the submit file", /\.sub$/],
    ["all three", /braindump|\.dag$|\.sub$/],
  ])("are found without %s", async (_what, pattern) => {
    const { attempt } = await (await readWorkflow(without(files, pattern))).node("a");
    expect(attempt).toMatchObject({ stdoutFile: "00/00/a.out.000", site: "actual" });
  });

  it("are not those of a workflow below it", async () => {
    const inner = inFolder("00/inner", workflowFiles({ uuid: CHILD_UUID, nodes: [{ name: "a", attempts: [{}] }] }));
    const { node } = await readWorkflow({ ...without(files, /\.dag$|^00/), ...inner });
    expect((await node("a", 1, UUID)).attempt.stdoutFile).toBeNull();
  });

  it.each(["/data/run", "./run", "../up/run", "a b//c"])("are found, under the same id, in %s", async (folder) => {
    const { workflows, node } = await readWorkflow(inFolder(folder, files));
    expect(workflows.map(({ id }) => id)).toEqual([UUID]);
    expect((await node("a")).attempt.taskCount).toBe(1);
  });

  it("are found in a plain DAG through DIR, initialdir, VARS and macros", async () => {
    const streams = await streamsOf({
      ...plainDag("x", 100, [{ name: "a", attempts: [{ exitCode: 1 }, {}] }]),
      "x.dag": 'JOB a shared.sub DIR work\nVARS a tag="blue"\n',
      "work/shared.sub":
        "base = $(tag)-$(JOB)\ninitialdir = logs\noutput = $(base).$(Cluster).out\nerror = try$(RETRY).err\nqueue",
      ...Object.fromEntries(
        ["blue-a.101.out", "blue-a.102.out", "try0.err", "try1.err"].map((name) => [`work/logs/${name}`, "text"]),
      ),
    });
    expect(streams).toEqual([
      ["work/logs/blue-a.101.out", "work/logs/try0.err"],
      ["work/logs/blue-a.102.out", "work/logs/try1.err"],
    ]);
  });
});

describe("workflows", () => {
  const one = (name, exitCode = 0) => [{ name, attempts: [{ exitCode }] }];
  const summaries = async (files) =>
    (await readWorkflow(files)).workflows.map(({ id, succeeded, failed }) => [id, succeeded, failed]);

  it("in one directory keep their nodes apart, each with the log that it names", async () => {
    const files = { ...plainDag("x", 100, one("a")), ...plainDag("y", 200, one("a", 1)) };
    const logged = { "logs/y.states": workflowFiles({ cluster: 200, nodes: one("a", 1) })["jobstate.log"] };
    const named = { ...without(files, /^y/), ...logged, "y.dag": "JOBSTATE_LOG logs/y.states\nJOB a a.sub\n" };
    for (const some of [files, named])
      expect(await summaries(some)).toEqual([
        ["x-100", 1, 0],
        ["y-200", 0, 1],
      ]);
  });

  it("with one name and DAGMan number in two directories get ids of their own", async () => {
    const files = { ...inFolder("p", plainDag("x", 100, one("a"))), ...inFolder("q", plainDag("x", 100, one("a", 1))) };
    const { workflows, detail } = await readWorkflow(files);
    expect(workflows.map(({ id }) => id)).toEqual(["x-100", expect.stringMatching(/^x-100~[\da-f]{8}$/)]);
    expect(await detail(workflows[1].id)).toMatchObject({ path: "q/x.dag", failed: 1 });
  });

  it("with one wf_uuid are one: the copy that has got furthest", async () => {
    const [early, late] = [workflowFiles({ nodes: [{ name: "a" }] }), workflowFiles({ nodes: one("a"), exit: 0 })];
    const { workflows } = await readWorkflow({
      ...inFolder("backup/run0001", early),
      ...inFolder("live/run0001", late),
    });
    expect(workflows).toMatchObject([{ path: "live/run0001/survey-0.dag", succeeded: 1 }]);
  });

  it("are not shown from a link that once led to another workflow", async () => {
    const before = workflowFiles({ uuid: CHILD_UUID, cluster: 50, start: T0 - 900, nodes: one("a", 1), exit: 1 });
    const now = workflowFiles({ nodes: one("a") });
    const uploads = [inFolder("latest", before), inFolder("latest", now), inFolder("run0001", now)].flatMap(
      Object.entries,
    );
    const { workflows } = await readWorkflow(uploads.map(([path, content]) => ({ path, content })));
    expect(workflows).toMatchObject([{ id: UUID, path: "run0001/survey-0.dag", retries: 0 }]);
  });

  it("have ids that are safe in a URL, and nodes of any name", async () => {
    const { workflows, node } = await readWorkflow(plainDag("..a b?#%", 100, [...one("__proto__"), ...one("s+x.y-z")]));
    expect(workflows[0].id).toBe("_.a_b___-100");
    expect([(await node("__proto__")).outcome, (await node("s+x.y-z")).outcome]).toEqual(["succeeded", "succeeded"]);
  });

  it("lose the unstarted nodes that an edited DAG file drops", async () => {
    const versions = ["JOB a a.sub\nJOB b a.sub\n", "JOB c a.sub\nJOB a a.sub\n"].map((content) => ({
      path: "x.dag",
      content,
    }));
    expect((await (await readWorkflow(versions)).detail()).nodes.map(({ name }) => name)).toEqual(["a", "c"]);
  });

  it("do not include a spliced file as one more", async () => {
    const files = { ...plainDag("x", 100, one("s+a")), "x.dag": "SPLICE s part.dag\n", "part.dag": "JOB a a.sub\n" };
    expect(await summaries(files)).toEqual([["x-100", 1, 0]]);
  });
});

describe("a sub-workflow", () => {
  it("of Pegasus is linked both ways, and counts once though a sync brings it twice", async () => {
    const { workflows, detail } = await readWorkflow(hierarchy());
    expect(workflows).toMatchObject([
      {
        id: CHILD_UUID,
        path: "00/00/inner.000/inner-0.dag",
        parent: { id: UUID, node: "pegasus-plan_inner" },
        rootId: UUID,
      },
      { id: UUID, parent: null },
    ]);
    const { children, nodes, statistics } = await detail(UUID);
    expect(children).toEqual([{ id: CHILD_UUID, name: "inner", node: "pegasus-plan_inner", status: "succeeded" }]);
    expect(nodes.map(({ subWorkflow }) => subWorkflow)).toEqual([null, CHILD_UUID]);
    expect(statistics).toMatchObject({
      jobs: { succeeded: 2, retries: 1 },
      subWorkflows: { succeeded: 1 },
      jobSeconds: 35,
      submitSideJobSeconds: 35,
    });
  });

  it("of a plain DAG is linked too, even if it runs its parent", async () => {
    const { workflows, detail } = await readWorkflow({
      "top.dag": "SUBDAG EXTERNAL down inner.dag DIR sub\n",
      "sub/inner.dag": "JOB a a.sub\nSUBDAG EXTERNAL up ../top.dag\n",
    });
    expect(workflows[0]).toMatchObject({ id: "inner", parent: { id: "top", node: "down" } });
    expect((await detail("top")).statistics).toMatchObject({ jobs: { total: 1 }, subWorkflows: { total: 2 } });
  });
});
