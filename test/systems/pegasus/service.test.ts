import { afterAll, beforeAll, describe, expect, it } from "vitest";
import * as workflowQuestions from "../../../lib/systems/pegasus/questions/index.ts";
import { startAlerting } from "../../support/crab-alerts.ts";
import { asDeclared } from "../../support/schemas.ts";
import { startService } from "../../support/service.ts";
import { hierarchy, inFolder, NESTED_PARTS, plainDag, T0, UUID, workflowFiles } from "../../support/workflow.ts";
import { offlineAnswers, serviceAnswers, uploadInPieces } from "../../support/workflow-answers.ts";

const TROUBLED = [
  { name: "a", attempts: [{ end: "refused" }, { exitCode: 2, stderr: "no input\n", error: "wrapper\n" }] },
  { name: "b", attempts: [{ end: "held", reason: "memory" }] },
  { name: "c" },
];

describe("workflows in the service", () => {
  let service: Awaited<ReturnType<typeof startService>>;
  beforeAll(async () => {
    service = await startService();
  });
  afterAll(() => service.stop());

  async function put(host, files) {
    for (const [path, content] of Object.entries(files)) await service.upload(host, path, content);
    await service.caughtUp();
  }

  it.each([
    ["hierarchy", hierarchy()],
    ["nested", NESTED_PARTS],
    ["removed", inFolder("run", workflowFiles({ nodes: TROUBLED, exit: 2, zoneSeconds: 7200 }))],
    [
      "plain",
      {
        ...plainDag("x", 100, TROUBLED),
        ...plainDag("y", 200, TROUBLED),
        ...inFolder("again", plainDag("x", 100, TROUBLED)),
      },
    ],
  ])("%s: uploaded shuffled and cut at random bytes, gives the offline answer", async (host, files) => {
    await uploadInPieces(service, host, files, { seed: Number(process.env.SEED ?? 1), cuts: 1 });
    expect(await serviceAnswers(service, host)).toEqual(await offlineAnswers(files, { host }));
    expect(service.logged).toEqual([]);
  });

  it("give Entered and Exited that add up to their counts, and add nothing to the jobs", async () => {
    const at = (attempt) => workflowFiles({ nodes: [{ name: "a", attempts: [attempt] }, { name: "b" }] });
    await put("moving", { "jobstate.log": at({ end: "idle" })["jobstate.log"] });
    for (const attempt of [{ end: "running" }, { end: "held" }]) await put("moving", at(attempt));

    const { workflows } = await service.get("/v1/workflows?host=moving&changes=true");
    const ticks = await service.all(`/v1/workflows/${UUID}/changes?host=moving`, "ticks");
    const net = (state) => ticks.reduce((sum, { states }) => sum + states[state].entered - states[state].exited, 0);
    expect(workflows).toMatchObject([{ counts: { Wait: 1, Held: 1 }, changes: ticks[0] }]);
    expect(Object.keys(workflows[0].counts).map(net)).toEqual(Object.values(workflows[0].counts));

    const { states } = await service.get(`/v1/workflows/${UUID}/changes/${ticks[0].tick}?host=moving`);
    expect(states).toMatchObject({
      Held: { entered: [{ node: "a", at: T0 + 31 }] },
      Running: { exited: [{ node: "a" }] },
    });
    expect(Object.values((await service.get("/v1/report?host=moving")).counts)).toEqual([0, 0, 0, 0, 0, 0]);
  });

  it("follow an error file as it grows large, and as a retry empties it", async () => {
    const stderrAfter = async (text) => {
      await put("growing", { "00/00/a.err": text });
      return (await service.get(`/v1/workflows/${UUID}/nodes/a?host=growing`)).attempt.stderr;
    };
    await put("growing", workflowFiles({ nodes: [{ name: "a", attempts: [{ end: "running" }] }] }));
    const long = `first\n${"more\n".repeat(80_000)}`;
    for (const text of ["first\n", long, `${long}last\n`, ""]) {
      expect(await stderrAfter(text)).toEqual({ text: text.slice(-65_535), truncated: text.length > 65_535 });
    }
  });

  it("answer as their OpenAPI schemas say, and refuse what they cannot answer", async () => {
    const files = workflowFiles({ uuid: "shared", nodes: TROUBLED });
    await put("left", files);
    const [{ tick }] = await service.all("/v1/workflows/shared/changes", "ticks");
    for (const question of Object.values(workflowQuestions)) {
      const { path } = question;
      const answer = await service.get(path.replace("{id}", "shared").replace("{name}", "a").replace("{tick}", tick));
      expect(asDeclared(question, answer)).toEqual(answer);
    }

    await put("right", { "braindump.yml": files["braindump.yml"] });
    const { next } = await service.get("/v1/workflows/shared?host=left&limit=1");
    const routes = [
      "shared",
      "shared?host=right",
      "other",
      "shared/nodes/z?host=left",
      "shared/nodes/a?host=left&attempt=3",
      "shared/nodes?host=left&cursor=x",
    ];
    const statuses = await Promise.all(
      routes.map(async (route) => (await service.request(`/v1/workflows/${route}`)).status),
    );
    expect(statuses).toEqual([400, 200, 404, 404, 400, 400]);
    expect((await service.get(`/v1/workflows/shared/nodes?host=left&cursor=${next}`)).nodes).toMatchObject([
      { name: "b" },
      { name: "c" },
    ]);
  });
});

describe("the workflow-failed alert", () => {
  const files = workflowFiles({ nodes: TROUBLED.slice(0, 1), exit: 1 });

  it("comes once for each failed run, when the files that explain it have had time to arrive", async () => {
    const service = await startAlerting({ rules: { "workflow-failed": { enabled: true } } });
    const alerts = () => service.alerts("kind=workflow-failed");
    await service.put("jobstate.log", files["jobstate.log"]);
    for (const [path, content] of Object.entries(files)) await service.upload("lx", path, content);
    await service.pass(1);
    expect(await alerts()).toEqual([]);
    await service.pass(200);
    await service.pass(200);
    expect(await alerts()).toMatchObject([
      {
        subject: UUID,
        owner: "alice",
        summary: "survey, 1 of 1 nodes failed",
        quotes: ["no input"],
        command: `jobtrail workflow ${UUID}`,
      },
    ]);

    const rerun = `${T0 + 900} INTERNAL *** DAGMAN_STARTED 200.0 ***\n${T0 + 950} INTERNAL *** DAGMAN_FINISHED 1 ***\n`;
    await service.put("jobstate.log", files["jobstate.log"] + rerun);
    await service.pass(200);
    expect(await alerts()).toHaveLength(2);
  });

  it("is off by default", async () => {
    const service = await startAlerting();
    await service.put("jobstate.log", files["jobstate.log"]);
    await service.pass(200);
    expect(await service.get("/v1/workflows")).toMatchObject({ workflows: [{ status: "failed" }] });
    expect(await service.alerts()).toEqual([]);
  });
});
