import { describe, expect, it } from "vitest";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
import { event, evict, execute, hold, logText, submit, T0, terminate } from "../../support/condor-log.ts";
import { jobsIn } from "./support.ts";

const ID = "1.0";
const bareStart = (at, props = {}) =>
  event(
    1,
    ID,
    at,
    [
      "Job executing on host: <192.0.2.9:9618>",
      ...Object.entries(props).map(([k, v]) => `\t${k} = ${JSON.stringify(v)}`),
    ],
    { ExecuteProps: props },
  );
const withLines = (base, lines, attributes) => ({
  ...base,
  lines: [...base.lines, ...lines],
  attributes: { ...base.attributes, ...attributes },
});

describe.each(["text", "xml", "json"])("in a %s log", (encoding) => {
  const jobOf = async (...events) => (await jobsIn(logText(events, { encoding })))[0];

  it("a run has the cores and GPUs of its own slot", async () => {
    const table = [
      "\tPartitionable Resources :    Usage  Request Allocated Assigned",
      "\t   Cpus                 :     0.93        3         4",
      '\t   Gpus (Average)       :                 1         2 "CUDA0,CUDA1"',
    ];
    const job = await jobOf(
      bareStart(T0, { Cpus: 8 }),
      evict(ID, T0 + 10),
      bareStart(T0 + 20),
      withLines(terminate(ID, T0 + 30), table, { RequestCpus: 3, Cpus: 4, RequestGPUs: 1, GPUs: 2 }),
    );
    expect(job).toMatchObject({ cpusRequested: 3, gpusRequested: 1 });
    expect(job.runs).toMatchObject([
      { cores: 8, gpus: 0 },
      { cores: 4, gpus: 2 },
    ]);
  });

  it("a lost run says why it ended", async () => {
    const exception = event(7, ID, T0 + 3, ["Shadow exception!", "\tNo space left", "\t0  -  Run Bytes Sent By Job"], {
      Message: "No space left",
    });
    const { runs } = await jobOf(
      execute(ID, T0),
      withLines(evict(ID, T0 + 1), ["\tReason: claim deactivated"], { Reason: "claim deactivated" }),
      execute(ID, T0 + 2),
      exception,
      execute(ID, T0 + 4),
      evict(ID, T0 + 5, { inFull: true }),
      execute(ID, T0 + 6),
      evict(ID, T0 + 7),
      hold(ID, T0 + 8, { reason: "over the memory limit" }),
    );
    expect(runs.map(({ reason }) => reason)).toEqual([
      "claim deactivated",
      "No space left",
      null,
      "over the memory limit",
    ]);
  });

  it("a one-line ad names the node, and OSPool's attribute the site", async () => {
    const note = '[ DAGNodeName = "fit; a"; JobBatchName = "say \\"hi\\"" ]';
    const job = await jobOf(
      withLines(submit(ID, T0), [`    ${note}`], { LogNotes: note }),
      bareStart(T0, { GLIDEIN_ResourceName: "North-CE1" }),
    );
    expect(job).toMatchObject({ dagNode: "fit; a", name: 'say "hi"', site: "North-CE1" });
  });
});

it("takes cores from the request in facts that release 0.1.0 stored", () => {
  const facts = [
    { code: 1, at: T0 },
    { code: 7, at: T0 + 5 },
    { code: 1, at: T0 + 10 },
    { code: 5, at: T0 + 70, exitCode: 0, cpusRequested: 4 },
  ];
  const [{ runs }] = CONDOR_JOBS.resolve(ID, [{ path: "a", version: 1, facts }], { name: "h", site: null });
  expect(runs).toMatchObject(Array(2).fill({ cores: 4, gpus: null }));
});
