import { ScanCommand } from "@aws-sdk/client-dynamodb";
import { expect, it } from "vitest";
import { Documents } from "../../lib/service/store/documents.ts";
import { entitiesOf, entityKey } from "../../lib/service/store/entities.ts";
import { tableOf } from "../../lib/service/store/table.ts";
import { entityTypeNamed, FORMATS } from "../../lib/systems/index.ts";
import { jobtrail } from "../support/cli.ts";
import * as condor from "../support/condor-log.ts";
import { crabLog, FAILED, statusText, TASK } from "../support/crab.ts";
import { startAlerting } from "../support/crab-alerts.ts";
import { startReceiver } from "../support/crab-receiver.ts";
import { pbsnodes, qstat, record, wholeJob } from "../support/pbs.ts";
import { xmlRecord } from "../support/pegasus-records.ts";
import { read } from "../support/read.ts";
import * as slurm from "../support/slurm.ts";
import { inFolder, workflowFiles } from "../support/workflow.ts";
import { SECRET } from "../sync/samples.ts";
import { mirrorOf } from "../sync/sync-support.ts";

const LINK = `https://ann:${SECRET}@se.example.org/f?authz=${SECRET}&X-Amz-Signature=${SECRET}`;
const MESSAGE = `cannot fetch ${LINK} with Bearer ${SECRET} today`;
const READABLE = "cannot fetch https://[hidden]@se.example.org/f?authz=[hidden]";

const { T0 } = condor;
const start = condor.execute("1.0", T0 + 10);
const events = [
  condor.submit("1.0", T0),
  start,
  condor.jobAd(start, { Arguments: `--token ${SECRET}`, MyToken: SECRET, TransferInput: LINK }),
  condor.shadowException("1.0", T0 + 20, MESSAGE),
  condor.hold("1.0", T0 + 30, { reason: MESSAGE, code: 13 }),
];
const task = { exitCode: 1, argv: ["--token", SECRET, LINK], stdout: MESSAGE, stderr: MESSAGE };
const flow = workflowFiles({
  exit: 1,
  nodes: [
    { name: "fails", submit: [`arguments = "--password ${SECRET} ${LINK}"`], attempts: [{ ...task, error: MESSAGE }] },
    { name: "held", attempts: [{ end: "held", reason: MESSAGE }] },
  ],
});
const dag = Object.keys(flow).find((path) => path.endsWith(".dag"));
const jobs = { "7.srv": { job_state: "H", comment: MESSAGE, Submit_arguments: LINK } };
const report = { ...FAILED, above: [`Warning:\t\t\t${MESSAGE}`] };
const attempts = (id) => [slurm.attempt(id, { name: LINK })];

const FILES = {
  "text.log": condor.logText(events),
  "xml.log": condor.logText(events, { encoding: "xml" }),
  "json.log": condor.logText(events, { encoding: "json" }),
  ...inFolder("flow", {
    ...flow,
    [dag]: `${flow[dag]}VARS fails token="${SECRET}" url="${LINK}"\n`,
    [`${dag}.rescue001`]: `# Rescue DAG file, created after running\n# ${MESSAGE}\nDONE none\n`,
    "old.out": xmlRecord(task),
    "long.out": `${MESSAGE}\n`.repeat(3000),
    "long.err": `${MESSAGE}\n`.repeat(3000),
  }),
  20250303: wholeJob("1.srv", 0, { jobname: LINK }).join("") + record(900, "A", "2.srv", MESSAGE),
  ...Object.fromEntries(["text", "json", "xml", "dsv"].map((syntax) => [`qstat.${syntax}`, qstat[syntax](jobs)])),
  "pbsnodes.txt": pbsnodes.text({ n1: { state: "offline", np: 4, comment: MESSAGE } }),
  "crab_ttbar/crab.log": crabLog([report]),
  "crab-status.txt": statusText(report),
  history: `ClusterId = 9\nProcId = 0\nJobStatus = 5\nQDate = ${T0}\nOwner = "ann"\nHoldReason = "${MESSAGE}"\n*** Offset = 0 ClusterId = 9 ProcId = 0\n`,
  "sacct.txt": slurm.table(attempts(1)),
  "sacct.json": slurm.json(attempts(2)),
  jobcomp: slurm.jobcomp(attempts(3)),
};

const leaksIn = (text) =>
  text
    .split(SECRET)
    .slice(0, -1)
    .map((before) => before.slice(-60));

async function answersOf(service, host) {
  const [{ id }] = await service.all(`/v1/workflows?host=${host}`, "workflows");
  const nodes = ["fails", "held"].map((node) => `workflows/${id}/nodes/${node}`);
  const routes = ["jobs", "files", "diagnosis", "tasks", "nodes", "alerts", `tasks/${TASK}`, `workflows/${id}`];
  return JSON.stringify(await Promise.all([...routes, ...nodes].map((route) => service.get(`/v1/${route}`))));
}

async function storedIn({ services }) {
  const bodies = [];
  for (const name of ["jobs", "reports"]) {
    const documents = new Documents(tableOf(services, name));
    const { Items } = await services.dynamo.send(new ScanCommand({ TableName: documents.table.name }));
    for (const { pk, sk } of Items.filter(({ body }) => body)) bodies.push(await documents.get({ pk: pk.S, sk: sk.S }));
  }
  return JSON.stringify(bodies);
}

it("has a sample with a secret for every format that quotes free text", async () => {
  const planted = (await read(FILES)).files.filter(({ path }) => FILES[path].includes(SECRET));
  const unplanted = FORMATS.map(({ format }) => format.name).filter((name) => !planted.some((f) => f.format === name));
  expect(unplanted).toEqual(["pegasus-braindump", "dagman-jobstate"]);
});

it.each(["sync", "another client"])("that %s uploads is in no item, answer or message", async (client) => {
  const receiver = await startReceiver();
  const config = {
    channels: { hook: { type: "webhook" } },
    rules: { "workflow-failed": { enabled: true, waitSeconds: 0 } },
  };
  const service = await startAlerting(config, { JOBTRAIL_WEBHOOK_HOOK: receiver.url }, T0 + 3600);
  const mirror = mirrorOf(service, FILES);
  if (client === "sync") {
    expect(await mirror.sync()).toMatchObject({ code: 0 });
    const paths = await mirror.paths();
    // A log that rotates is stored under a name of its own.
    expect(paths.map((path) => path.replace(/^history\..*/, "history")).sort()).toEqual(Object.keys(FILES).sort());
    for (const path of paths) expect(leaksIn(String((await mirror.object(path)).bytes)), path).toEqual([]);
  } else for (const [path, text] of Object.entries(FILES)) await service.upload(mirror.host, path, text);
  await service.pass(60);
  expect(receiver.alerts("workflow-failed")).toHaveLength(1);

  const [answers, stored, sent] = [await answersOf(service, mirror.host), await storedIn(service), receiver.posts];
  for (const text of [answers, stored, JSON.stringify([sent, service.published])]) {
    expect(text.includes(READABLE)).toBe(true);
    expect(leaksIn(text)).toEqual([]);
  }
});

it("is in no answer of the command", async () => {
  const { folder } = mirrorOf({ env: {} }, FILES);
  for (const command of ["parse", "jobs", "diagnose", "workflow", "tasks"]) {
    const { stdout, stderr } = await jobtrail([command, folder, "--format", "json"]);
    expect(stdout.includes("[hidden]"), command).toBe(true);
    expect(leaksIn(stdout + stderr)).toEqual([]);
  }
});

it("that an earlier release stored is in no answer", async () => {
  const service = await startAlerting();
  await service.put("job.log", condor.logText([events[0], condor.hold("1.0", T0 + 30, { reason: "PLACE" })]));
  const [entities, key] = [entitiesOf(service.services), entityKey(entityTypeNamed("condor"), "lx", "1.0")];
  const stored = await entities.get(key);
  await entities.write(key, stored, JSON.parse(JSON.stringify(stored.body).replaceAll("PLACE", MESSAGE)));
  const answer = JSON.stringify(await service.get("/v1/jobs/lx/condor/1.0"));
  expect(answer).toContain(READABLE);
  expect(leaksIn(answer)).toEqual([]);
});
