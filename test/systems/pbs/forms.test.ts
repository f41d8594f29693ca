import { describe, expect, it } from "vitest";
import { listNodes } from "../../../lib/systems/pbs/questions/nodes.ts";
import { qstatRedactor } from "../../../lib/systems/pbs/redact.ts";
import { fileAt, jobsOf, qstat, record, statesOf, T0, wholeJob } from "../../support/pbs.ts";
import { read } from "../../support/read.ts";

const log = (...lines) => fileAt(0, "log", lines.flat().join(""));

const plain = (...rows) => `Job id            Name             User              Time Use S Queue
----------------  ---------------- ----------------  -------- - -----
${rows.join("\n")}\n`;
const alternate = (...rows) => `
frontend01.example.org:
                                                            Req'd  Req'd   Elap
Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time
--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----
${rows.join("\n")}\n`;
const ANN = "1000001.fronte* annabel* batch    fit          6410   1   4    8gb 02:00 R 00:26";
const BOB = "2.frontend01.ex bob      batch    scan          --   92 220    --  00:20 Q   --";

describe("qstat's tables", () => {
  it("give what they show, and no number that may be cut", async () => {
    const text = alternate(ANN, "   n1/0*4", BOB, "    --", "   Not Running: Queue not started.");
    expect(await jobsOf(text)).toMatchObject({
      "1000001.frontend01": {
        state: "Running",
        user: null,
        cores: 4,
        requestedWallSeconds: 7200,
        memoryRequestedMb: 8192,
      },
      "2.frontend01": {
        state: "Idle",
        cores: null,
        gpusRequested: null,
        waitReason: "Not Running: Queue not started.",
      },
    });
  });

  it("do not replace a name from accounting with a cut one", async () => {
    const [Q, S] = wholeJob("1000001.frontend01", 0, { user: "annabelle" });
    const jobs = await jobsOf([log(Q, S), fileAt(50, "q", alternate(ANN))]);
    expect(Object.values(jobs)).toMatchObject([{ user: "annabelle", starts: 1, lastListed: T0 + 50 }]);
  });

  it("end only the jobs of their user, if they show one", async () => {
    const files = [
      fileAt(0, "all", qstat.text({ "7.frontend01": "R" })),
      fileAt(100, "mine", alternate(BOB.replace("2.", "3."), BOB)),
      fileAt(4000, "mine", alternate(BOB)),
    ];
    expect(await statesOf(files)).toEqual({
      "7.frontend01": "Running",
      "3.frontend01": "Removed",
      "2.frontend01": "Idle",
    });
    const later = fileAt(9000, "plain", plain("9.frontend01      my job           cy                       0 H batch"));
    expect(Object.values(await statesOf([...files, later]))).toEqual(["Completed", "Removed", "Removed", "Held"]);
  });

  it("say so if an id may be cut and nothing restores it", async () => {
    const { files } = await read({ q: plain("1234567.frontend* fit              ann               00:01:02 R work") });
    expect(files[0].problems).toMatchObject([{ code: "abridged-listing", message: expect.stringContaining("-w") }]);
  });
});

it("reads tab-indented JSON that is invalid, with its lists", async () => {
  const json = qstat.tabbedJson({
    "1.srv": { exec_host: "LIST", Job_Name: "N", "Resource_List.ngpus": 2 },
    "2.srv": "Q",
  });
  const { files } = await read({ q: json.replace('"N"', "007") });
  expect(files[0].status).toBe("read");
  const jobs = await jobsOf(json.replace('"N"', "007").replace('"LIST"', '["n1/0", "1"]'));
  expect(jobs).toMatchObject({ "1.srv": { name: "007", cores: 2, gpusRequested: 2 }, "2.srv": { state: "Idle" } });
});

it("ends no job whose line of -F dsv is damaged", async () => {
  const text = qstat.dsv({ "1.srv": "R", "2.srv": "R" });
  const files = [fileAt(0, "old", text), fileAt(9, "new", text.replace("Job Id", "Jo"))];
  expect(await statesOf(files)).toEqual({ "1.srv": "Running", "2.srv": "Running" });
  expect((await read(files)).files[1].status).toBe("partial");
});

describe("redaction", () => {
  const redact = (text) => {
    const redactor = qstatRedactor();
    return (
      text
        .split(/(?<=\n)/)
        .map(redactor.line)
        .join("") + redactor.end()
    );
  };
  it.each(["|", ";", "\t"])("empties the secrets of -F dsv with %j between fields", async (delimiter) => {
    const job = {
      Job_Name: "a\\",
      Variable_List: "A=s3cret|server=s3cret",
      egroup: "g",
      Submit_arguments: "-v s3cret",
    };
    const text = redact(qstat.dsv({ "1.srv": job }).replaceAll("|", delimiter));
    expect(text).not.toContain("s3cret");
    expect((await jobsOf(text))["1.srv"]).toMatchObject({ group: "g", state: "Running" });
  });

  it("leaves tab-indented JSON valid", () => {
    const text = redact(qstat.tabbedJson({ "1.srv": { "Variable_List.A": "s3cret" } }));
    expect(JSON.parse(text).Jobs["1.srv"].Variable_List).toBe("");
  });
});

describe("a moved job", () => {
  const [left, arrived] = [
    { job_state: "M", server: "a" },
    { job_state: "R", server: "b" },
  ];
  it("follows its new server's listing, even an older one", async () => {
    const at = (time, job) => fileAt(time, `q${time}`, qstat.text({ "1.a": job }));
    expect(await statesOf([at(0, { job_state: "Q", server: "a" }), at(9, left)])).toEqual({ "1.a": "Removed" });
    expect(await statesOf([at(5, arrived), at(9, left)])).toEqual({ "1.a": "Running" });
    const json = qstat.json({ "1.a": arrived, SAME: left }).replace("SAME", "1.a");
    expect(await statesOf(json)).toEqual({ "1.a": "Running" });
  });

  it("ends as its new server's accounting says, whichever file starts first", async () => {
    const old = record(50, "Q", "1.a", "queue=route") + record(101, "M", "1.a", "destination=batch@b");
    const jobs = await jobsOf({ a: old, b: record(0, "L", "license") + wholeJob("1.a", 100).join("") });
    expect(jobs["1.a"]).toMatchObject({ state: "Completed", exitCode: 0, runs: [{ outcome: "succeeded" }] });
  });
});

describe("a run", () => {
  it.each([
    ["exec_vnode=(a:ncpus=4:ngpus=2)+(b:ncpus=4:ngpus=1) Resource_List.ngpus=9", 8, 3],
    ["exec_host=a/0-1 exec_gpus=a-gpu/0+a-gpu/3", 2, 2],
    ["Resource_List.nodes=2:ppn=4:gpus=2:default+1:ppn=1", 9, 4],
    ["Resource_List.select=2:ncpus=2:ngpus=1+1", 5, 2],
    ["exec_host=login/17 Resource_List.mppwidth=64", 64, 0],
  ])("of %s holds %d cores and %d GPUs", async (message, cores, gpus) => {
    const job = (await jobsOf(record(0, "S", "1.srv", message) + record(9, "R", "1.srv")))["1.srv"];
    expect(job).toMatchObject({ gpusRequested: gpus, runs: [{ cores, gpus }] });
  });

  it("says why the server ended it", async () => {
    const [Q, S, E] = wholeJob("1.srv", 0, { exit: 271 });
    const jobs = await jobsOf([
      log(Q, S, record(99, "D", "1.srv", "requestor=root@srv"), E, wholeJob("2.srv", 0, { exit: -29 })),
    ]);
    expect(Object.values(jobs).map(({ runs }) => runs[0].reason)).toEqual([
      "Deleted by root",
      "Ran longer than its walltime",
    ]);
  });
});

describe("pbsnodes -S", () => {
  const nodesOf = async (text) => {
    const { dataset, files } = await read({ nodes: text });
    return { ...(await listNodes(dataset, ["local"])), problems: files[0].problems };
  };
  it("counts slots with -j, on nodes whose cut names are alike", async () => {
    const table = `                                                        mem       ncpus   nmics   ngpus
vnode           state           njobs   run   susp      f/t        f/t     f/t     f/t   jobs
--------------- --------------- ------ ----- ------ ------------ ------- ------- ------- -------
compute-rack-10 free                 1     1      0    30gb/62gb   12/16     0/0     0/0 91
compute-rack-10 offline              0     0      0    62gb/62gb   16/16     0/0     1/1 --
`;
    expect(await nodesOf(table)).toMatchObject({
      nodeCount: 2,
      nodesDown: 1,
      slotsUp: 16,
      slotsFree: 12,
      problems: [],
    });
    const dsv = "vnode=n1|state=free|njobs=1|run=1|susp=0|mem(f/t)=1gb/2gb|ncpus(f/t)=3/8|nmics(f/t)=0/0|jobs=9\n";
    expect(await nodesOf(dsv)).toMatchObject({ slotsUsed: 5, slotsFree: 3 });
  });

  it("says that it cannot tell the free slots without -j", async () => {
    const table = `vnode           state           OS       hardware host            queue        mem     ncpus   nmics   ngpus  comment
--------------- --------------- -------- -------- --------------- ---------- -------- ------- ------- ------- ---------
n1              down            --       --       n1              --             62gb      16       0       0 bad disk
`;
    expect(await nodesOf(table)).toMatchObject({
      nodes: [{ slots: 16, up: false, comment: "bad disk" }],
      problems: [{ code: "abridged-listing" }],
    });
  });
});
