import fc from "fast-check";
import { afterAll, beforeAll, expect, it } from "vitest";
import { pbsLog } from "../../../bench/pbs-log.ts";
import { entitiesOf, entityKey } from "../../../lib/service/store/entities.ts";
import { pbsJobs } from "../../../lib/systems/pbs/model/job-type.ts";
import { NODES_ID, pbsNodes } from "../../../lib/systems/pbs/model/nodes.ts";
import { hourId, queueHours } from "../../../lib/systems/pbs/model/queue-hours.ts";
import { jobtrailJson } from "../../support/cli.ts";
import { fileAt, pbsnodes, qstat, T0, wholeJob } from "../../support/pbs.ts";
import { expectOfflineAnswers, uploadInPieces } from "../../support/pbs-service.ts";
import { startService } from "../../support/service.ts";

let service: Awaited<ReturnType<typeof startService>>;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service.stop());

async function upload(host, { path, content, modified }) {
  await service.upload(host, path, content, { mtime: modified, timezone: "UTC" });
  await service.caughtUp();
}

it("gives the offline answer for files that arrive shuffled and cut at random bytes", async () => {
  const { files: days } = pbsLog({ jobs: 12, dialect: "pro", gapSeconds: 9000 });
  const files = [
    ...Array.from(days, ([name, content]) => fileAt(0, `accounting/${name}`, content)),
    fileAt(
      0,
      "torque.log",
      ["7[].srv", "7[1].srv"]
        .flatMap((id) => wholeJob(id))
        .join("")
        .trimEnd(),
    ),
    fileAt(50, "qstat.txt", qstat.text({ "7[1].srv": "R", "8.srv": "R", "4200011.pbs01": "Q" })),
    fileAt(0, "qstat.json", qstat.json({ "9.srv": "H" }, 5000)),
    fileAt(0, "nodes.xml", pbsnodes.xml({ n1: { state: "free", np: 4 }, n2: { state: "down", np: 4 } })),
  ];
  await uploadInPieces(service, "cut", files, 1);
  const jobs = await expectOfflineAnswers(service, "cut", files);
  expect(jobs).toHaveLength(16);
  expect(jobs.find(({ id }) => id === "8.srv").state).toBe("Completed");
});

const snapshots = fc.uniqueArray(
  fc.record({
    // Some share an hour, and some are days apart.
    time: fc.oneof(fc.nat(7000), fc.nat(400_000)),
    ids: fc.subarray(["1.a", "2.a", "3.a", "4.b", "5.b"]),
    isCut: fc.constantFrom(false, false, false, true),
    path: fc.constantFrom("latest", "latest", "other"),
  }),
  { selector: ({ time }) => time, minLength: 7, maxLength: 7 },
);
const ROUNDS = Number(process.env.JOBTRAIL_ROUNDS ?? 4);

it.each(fc.sample(fc.noBias(snapshots), { seed: 1, numRuns: ROUNDS }).map((run, index) => [index, run]))(
  "ends jobs at the first snapshot without them, in whatever order snapshots arrive (%d)",
  async (index, run) => {
    const files = run.map(({ time, ids, isCut, path }) => {
      const xml = qstat.xml(Object.fromEntries(ids.map((id) => [id, "R"])));
      // A cut file that grows is the same snapshot, whose first part is taken back, so none does here.
      return isCut ? fileAt(time, `cut${time}`, xml.slice(0, -5)) : fileAt(time, path, xml);
    });
    for (const file of files) await upload(`order${index}`, file);
    const jobs = await expectOfflineAnswers(service, `order${index}`, files, { fates: false });

    const inOrder = run.toSorted((a, b) => a.time - b.time);
    for (const { id, state, since } of jobs) {
      const speaksForIt = ({ ids, isCut }) => !isCut && (ids.length === 0 || ids.some((other) => other[2] === id[2]));
      const gone = inOrder.slice(inOrder.findLastIndex(({ ids }) => ids.includes(id)) + 1).find(speaksForIt);
      expect([state, gone && since], id).toEqual(gone ? ["Completed", T0 + gone.time] : ["Running", undefined]);
    }
  },
);

it("keeps a snapshot when the next one at its path only adds a job", async () => {
  const queues = [["1.srv", "2.srv"], ["1.srv"], ["1.srv", "3.srv"]];
  const files = queues.map((ids, index) =>
    fileAt(index * 300, "qstat", qstat.text(Object.fromEntries(ids.map((id) => [id, "Q"])))),
  );
  for (const file of files) await upload("grows", file);
  const jobs = await expectOfflineAnswers(service, "grows", files);
  expect(jobs[1]).toMatchObject({ id: "2.srv", state: "Removed", since: T0 + 300 });
});

it("stores no more for a job, an hour or the nodes as snapshots go on", async () => {
  const factsOf = async (kind, id) => {
    const [subject] = await entitiesOf(service.services).getMany([entityKey(kind, "steady", id)]);
    return subject.body.sources.flatMap(({ facts, tail }) => [...facts, ...tail]);
  };
  for (let time = 0; time < 2400; time += 300) {
    await service.upload("steady", "nodes", pbsnodes.json({ n1: { state: "free", np: 4 } }, time));
    await upload("steady", fileAt(time, `qstat.${time}`, qstat.text({ "1.srv": { Variable_List: "KEY=secret" } })));
  }
  // The newest is kept beside the one before it, as it may yet be taken back.
  const sightings = await factsOf(pbsJobs, "1.srv");
  expect(sightings.length).toBeLessThanOrEqual(2);
  expect(JSON.stringify(sightings)).not.toContain("secret");
  expect((await factsOf(pbsNodes, NODES_ID)).length).toBeLessThanOrEqual(2);
  expect((await factsOf(queueHours, hourId(T0))).flatMap(({ ids }) => ids).length).toBeLessThanOrEqual(2);
});

it("rewrites no job that a listing only shows again, and still answers with its latest figures", async () => {
  const listing = (time, ids) => {
    const running = { stime: T0, mtime: T0 + time, "resources_used.walltime": time, "resources_used.cput": 2 * time };
    const jobs = { "1.srv": running, "2.srv": running, "3.srv": { job_state: "Q", ctime: T0 } };
    return fileAt(time, "qstat.json", qstat.json(Object.fromEntries(ids.map((id) => [id, jobs[id]])), time));
  };
  const ids = ["1.srv", "2.srv", "3.srv"];
  const files = [listing(300, ids), listing(600, ids), listing(9000, ids), listing(9300, ids.slice(1))];
  for (const file of files) await upload("same", file);
  const stored = await entitiesOf(service.services).getMany(ids.map((id) => entityKey(pbsJobs, "same", id)));
  expect(stored.map(({ version }) => version)).toEqual([2, 1, 1]);
  const jobs = await expectOfflineAnswers(service, "same", files);
  expect(jobs).toMatchObject([{ state: "Completed" }, { wallSeconds: 9300 }, { state: "Idle" }]);
});

it("keeps a job running that one listing lacked, when no tick comes before it is listed again", async () => {
  const listing = (time, ids) =>
    fileAt(time, "qstat.json", qstat.json(Object.fromEntries(ids.map((id) => [id, { stime: T0 }])), time));
  const files = [listing(300, ["1.srv", "2.srv"]), listing(600, ["2.srv"]), listing(900, ["1.srv", "2.srv"])];
  for (const { path, content, modified } of files) {
    await service.upload("back", path, content, { mtime: modified });
    await service.ingested();
  }
  await service.caughtUp();
  const stored = await entitiesOf(service.services).get(entityKey(pbsJobs, "back", "1.srv"));
  expect(stored.version).toBeGreaterThan(1);
  expect(await service.all("/v1/jobs?host=back", "jobs")).toMatchObject([{ state: "Running" }, { state: "Running" }]);
});

const ARRAY = ["7[].srv", "7[1].srv", "7[2].srv"];
it.each([
  ["an empty queue", [ARRAY, ARRAY, [], ARRAY, ARRAY], "Running"],
  ["listings without subjobs", [ARRAY, ARRAY, ["7[].srv"], ["7[].srv"]], "Running"],
  ["the end of a folded array", [ARRAY, ARRAY, ["7[].srv"], ["7[].srv"], ["8[].srv"]], "Completed"],
])("answers as the command does after %s, with ticks between or none", async (name, queues, state) => {
  const files = queues.map((ids, at) => {
    const job = { stime: T0, "resources_used.walltime": 4000 * at };
    return fileAt(4000 * at, "qstat.json", qstat.json(Object.fromEntries(ids.map((id) => [id, job])), 4000 * at));
  });
  for (const wait of ["caughtUp", "ingested"]) {
    const host = `${name} ${wait}`.replaceAll(" ", "-").toLowerCase();
    for (const { path, content, modified } of files) {
      await service.upload(host, path, content, { mtime: modified, timezone: "UTC" });
      await service[wait]();
    }
    await service.caughtUp();
    const jobs = await expectOfflineAnswers(service, host, files);
    expect(jobs.find(({ id }) => id === "7[1].srv").state).toBe(state);
  }
});

it("pages nodes, and the command joins the pages", async () => {
  const names = Array.from({ length: 1200 }, (_, index) => [`n${index}`, { state: "free", np: 2 }]);
  await upload("big", fileAt(0, "nodes", pbsnodes.text(Object.fromEntries(names))));
  const page = await service.get("/v1/nodes?host=big");
  expect([page.nodes.length, page.slotsFree, typeof page.next]).toEqual([100, 2400, "string"]);
  const { nodes, slotsFree } = await jobtrailJson(["nodes", "--host", "big"], { env: service.env });
  expect([nodes.map(({ name }) => name), slotsFree]).toEqual([names.map(([name]) => name), 2400]);
  expect((await service.request("/v1/nodes?cursor=nonsense")).status).toBe(400);
  expect((await service.request("/v1/usage?from=1")).status).toBe(400);
});
