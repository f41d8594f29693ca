import { QUESTIONS } from "../lib/questions/index.ts";
import { createApi } from "../lib/service/api/app.ts";
import { inParallel } from "../lib/util/concurrency.ts";
import { crabLog, FAILED, FINISHED, ownTask, TASK } from "../test/support/crab.ts";
import { UUID, workflowFiles } from "../test/support/workflow.ts";
import { Meter } from "./support/meter.ts";
import { result } from "./support/results.ts";
import { startService } from "./support/service.ts";

const DAY = 86_400;
const TODAY = Math.floor(Date.now() / 1000 / DAY) * DAY;
/** Longer than any default window, so that what grows beyond it grows with age alone. */
const MONTH = 30;
const JOBS_A_DAY = 4;
const DAYS_A_WORKFLOW = 10;
const PATH_VALUES = { host: "pool", system: "condor", machine: "wn1", tick: "1" };
const FILTERS = ["state=Completed", "outcome=failed", "user=rare", "site=Rare"];

/** One day's HTCondor log, PBS accounting and CRAB task, and now and then a workflow. Yesterday has a rare user and site. */
function filesOf(age: number): [path: string, text: string][] {
  const start = TODAY - age * DAY;
  const numbers = Array.from({ length: JOBS_A_DAY }, (_, at) => 10_000 - age * JOBS_A_DAY + at);
  const isRare = (at: number) => age === 1 && at === 0;
  const stamp = (after: number) => new Date((start + after) * 1000).toISOString().slice(0, 19);
  const events = numbers.flatMap((number, at) => [
    `000 (${number}.0.0) ${stamp(0)} Job submitted from host: <192.0.2.10:9618>\n...\n`,
    `001 (${number}.0.0) ${stamp(60)} Job executing on host: <10.0.0.1:9618>\n\tSlotName: slot1@wn${number % 3}\n`,
    `\tGLIDEIN_Site = "${isRare(at) ? "Rare" : "Campus"}"\n...\n`,
    `005 (${number}.0.0) ${stamp(600)} Job terminated.\n\t(1) Normal termination (return value ${Number(isRare(at))})\n...\n`,
  ]);
  const records = numbers.map(
    (number, at) =>
      `${stamp(110).replace(/(\d+)-(\d+)-(\d+)T/, "$2/$3/$1 ")};E;${number}.srv;user=${isRare(at) ? "rare" : "ann"} queue=batch ` +
      `ctime=${start} qtime=${start} start=${start + 10} end=${start + 110} exec_host=n1/0 Exit_status=0\n`,
  );
  const date = new Date(start * 1000).toISOString().slice(0, 10).replaceAll("-", "");
  const task = ownTask(crabLog([age === 1 ? FAILED : FINISHED], start), age).replaceAll("250601_", `${date.slice(2)}_`);
  const uuid = `${String(age).padStart(8, "0")}${UUID.slice(8)}`;
  const nodes = [{ name: "step", attempts: [{}] }];
  // Those of the last month still run.
  const workflow = age % DAYS_A_WORKFLOW === 1 ? workflowFiles({ uuid, nodes, exit: age < MONTH ? undefined : 0 }) : {};
  return [
    [`condor/${date}.log`, events.join("")],
    [`accounting/${date}`, records.join("")],
    [`crab_${age}/crab.log`, task],
    ...Object.entries(workflow).map(([path, text]): [string, string] => [`run${age}/${path}`, text]),
  ];
}

function routes(): string[] {
  const yesterday = new Date((TODAY - DAY) * 1000).toISOString().slice(2, 10).replaceAll("-", "");
  const valuesFor = (path: string): Record<string, string> =>
    path.includes("workflows")
      ? { ...PATH_VALUES, id: `00000001${UUID.slice(8)}`, name: "step" }
      : { ...PATH_VALUES, id: `${10_000 - JOBS_A_DAY}.0`, name: `${yesterday}${TASK.slice(6)}_1` };
  const paths = Object.values(QUESTIONS).map(({ path, list }) => {
    // A page must be full in both cases, or it grows for that reason alone.
    const limit = list ? `?limit=${path === "/v1/workflows" ? 3 : 20}` : "";
    return path.replace(/\{(\w+)\}/g, (_, name) => valuesFor(path)[name] ?? "") + limit;
  });
  return [...paths, ...FILTERS.map((filter) => `/v1/jobs?limit=20&${filter}`)];
}

/** The read units of every route's first page after a month, and again with nine earlier months. */
export async function history(): Promise<void> {
  const service = await startService({ settings: { settleSeconds: 0 } });
  const { services, connection } = service.runtime;
  const meter = new Meter(services);
  const load = async (files: [string, string][]) => {
    await inParallel(files, ([path, text]) => service.upload(`pool/${path}`, Buffer.from(text)), 8);
    await service.catchUp();
  };
  const days = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, at) => filesOf(from + at + 1)).flat();
  // Each request has an API of its own, so nothing is cached.
  const unitsOf = async (route: string) => {
    const { readUnits } = await meter.during(async () => {
      const response = await createApi(services).request(route, {
        headers: { authorization: `Bearer ${connection.token}` },
      });
      if (!response.ok) throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    });
    return readUnits;
  };
  const compare = (what: string, before: number, after: number) =>
    result(`Read units of ${what}`, `${before}, then ${after}`, ["twice", after <= 2 * before]);

  await load([...days(0, MONTH), ["pbsnodes.txt", "n1\n     state = free\n     np = 4\n     ntype = cluster\n\n"]]);
  const before = await inParallel(routes(), unitsOf, 1);
  await load(days(MONTH, 10 * MONTH));
  for (const [at, route] of routes().entries()) compare(`\`${route}\``, before[at] ?? 0, await unitsOf(route));

  const usual = await unitsOf("/v1/diagnosis");
  const old = new Date((TODAY - 400 * DAY) * 1000).toISOString().slice(0, 19);
  await load([["sacct.txt", `JobID|User|State|Submit|Start|End|ExitCode\n1|ann|COMPLETED|${old}|${old}|${old}|0:0\n`]]);
  compare("`/v1/diagnosis`, with one old file of another system", usual, await unitsOf("/v1/diagnosis"));
  await service.stop();
}
