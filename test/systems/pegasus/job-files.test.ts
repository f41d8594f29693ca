import { describe, expect, it } from "vitest";
import { Scan } from "../../../lib/parse/scan.ts";
import { FORMATS } from "../../../lib/systems/index.ts";
import { describePegasus } from "../../../lib/systems/pegasus/describe.ts";
import { pegasus } from "../../../lib/systems/pegasus/index.ts";
import { UTC } from "../../../lib/util/zone.ts";
import { seededRandom } from "../../support/condor-log.ts";
import { xmlRecord, yamlRecord } from "../../support/pegasus-records.ts";
import { read } from "../../support/read.ts";
import { workflowFiles } from "../../support/workflow.ts";
import { readWorkflow } from "../../support/workflow-answers.ts";

const parse = async (files) => describePegasus(await read(files));
const submitOf = async (...lines) => (await parse({ "a.sub": lines.join("\n") })).submits["a.sub"];
const outputOf = async (content) => (await parse({ "a.out": content })).outputs["a.out"];

async function attemptWith(streams) {
  const files = workflowFiles({ nodes: [{ name: "a", attempts: [{ exitCode: 1 }] }] });
  const given = Object.entries(streams).map(([suffix, content]) => [`00/00/a.${suffix}.000`, content]);
  const { attempt, trouble } = await (await readWorkflow({ ...files, ...Object.fromEntries(given) })).node("a");
  return { ...attempt, trouble };
}

describe("a submit file", () => {
  it("is read up to its first queue, with the last assignment winning", async () => {
    const submit = await submitOf(
      "#! site=old",
      "# output = commented.out",
      "Executable = first",
      "executable\t= '/opt/my tool'",
      'arguments = " -m ""a b"" \\',
      '    -v "',
      "queue_name = x",
      'MY.pegasus_site = "new"',
      "output = /runs//7/logs/../$(JOB).out",
      '+pegasus_wf_dax_job_id = "null"',
      "+pegasus_cores=16",
      "Queue 2",
      "error = late.err",
    );
    expect(submit).toEqual({
      site: "new",
      transformation: null,
      derivation: null,
      cores: 16,
      executable: "/opt/my tool",
      arguments: '-m "a b" -v',
      input: null,
      output: "/runs/7/$(JOB).out",
      error: null,
      maxWallSeconds: null,
    });
  });

  it.each([
    [["globusrsl = (maxtime=9)(Max_Wall-Time=100)(maxcputime=none)", "batch_runtime = 5"], 6000],
    [["globus_rsl = (queue=long)", "batch_runtime = 5"], 5],
    [["+pegasus_job_runtime = 99"], null],
  ])("with %j has the time limit %s", async (lines, seconds) => {
    expect((await submitOf(...lines)).maxWallSeconds).toBe(seconds);
  });
});

describe.each([
  ["YAML", yamlRecord],
  ["XML", xmlRecord],
])("a record in %s", (_name, record) => {
  it("gives the task and its text, among banners and with CRLF", async () => {
    const task = {
      transformation: "007",
      seconds: 2,
      signal: 11,
      argv: ["-x", "a & b"],
      stdout: "one\n\ntwo\n",
      stderr: "<bad>",
    };
    const attempt = await attemptWith({
      out: `Prologue\nuser: root${record(task)}Epilogue\n`.replaceAll("\n", "\r\n"),
    });
    expect(attempt.tasks).toMatchObject([
      { transformation: "007", exitCode: null, signal: 11, arguments: "-x a & b", cpuSeconds: 1.8 },
    ]);
    expect(attempt).toMatchObject({
      machine: "wn01.example.org",
      remoteUser: "pool07",
      remoteDirectory: "/scratch/execute",
    });
    expect(attempt.stdout).toEqual({
      text: "--- task 1 stdout ---\none\n\ntwo\n--- task 1 stderr ---\n<bad>\n",
      truncated: false,
    });
  });

  it("is not misled by what its task printed", async () => {
    const stdout = `${yamlRecord()}${xmlRecord()}[cluster-summary tasks=99]\n`;
    const output = await outputOf(
      `${record({ stdout })}[cluster-summary stat="ok" failed=1, tasks=2]\n[cluster-summary tasks=3]\n`,
    );
    expect(output).toMatchObject({ invocations: [{ exitCode: 0 }], cluster: { tasks: 2, failed: 1, succeeded: null } });
  });

  it("keeps the fields that it has wherever it is cut, and loses no record after it", async () => {
    const whole = record({ exitCode: 137, seconds: 123.456 });
    for (let cut = 20; cut < whole.length; cut += 13) {
      const [only] = (await outputOf(whole.slice(0, cut))).invocations;
      expect([null, 137]).toContain(only.exitCode);
      expect([null, 123.456]).toContain(only.durationSeconds);
      expect((await outputOf(`${whole.slice(0, cut)}\n${whole}`)).invocations).toMatchObject([{}, { exitCode: 137 }]);
    }
  });

  it("keeps 65,535 bytes of stdout, whole characters, and the end of a later task's stderr", async () => {
    const out =
      record({ stdout: "€".repeat(30_000) }) + record({ exitCode: 1, stderr: `${"-".repeat(900_000)}the cause` });
    const { stdout, trouble } = await attemptWith({ out });
    expect(stdout).toEqual({ text: `--- task 1 stdout ---\n${"€".repeat(21_837)}`, truncated: true });
    expect(trouble.failedTasks).toMatchObject([{ number: 2, stderrTail: `${"-".repeat(2039)}the cause` }]);
  });
});

describe("captured text", () => {
  it.each([
    [65_535, false],
    [65_536, true],
    [3_000_000, true],
  ])("of %d bytes keeps the start of stdout and the end of stderr", async (size, truncated) => {
    const text = `start${"x".repeat(size - 8)}end`;
    const { stdout, stderr } = await attemptWith({ out: text, err: text });
    expect(stdout).toEqual({ text: text.slice(0, 65_535), truncated });
    expect(stderr).toEqual({ text: text.slice(-65_535), truncated });
  });

  it("is cut between characters, and reads a byte that is no UTF-8 as Latin-1", async () => {
    const { stdout, stderr } = await attemptWith({ out: Buffer.from([0x61, 0xff, 0x62]), err: "😀".repeat(50_000) });
    expect([stdout.text, stderr.text]).toEqual(["aÿb", "😀".repeat(16_383)]);
  });

  it("names the machine when there is no record, and tells that the wrapper was cut short", async () => {
    const err = `PegasusLite: version 5\nExecuting on host wn9.example.org IP=192.0.2.9\n${"noise\n".repeat(100_000)}`;
    const { machine, trouble } = await attemptWith({ out: "", err });
    expect([machine, trouble.why]).toEqual([
      "wn9.example.org",
      "The job failed with exit code 1. PegasusLite was cut short.",
    ]);
  });
});

/** Every fact of a file that comes in pieces, with its reader saved and opened again after each. */
function factsOf(path, content, cuts = []) {
  const bytes = Buffer.from(content);
  const facts = [];
  const sink = {
    fact: (kind, id, fact) => facts.push([kind.name, id, fact]),
    problem: (problem) => facts.push(problem),
  };
  const file = { path, zone: UTC, modified: 0 };
  let scan = new Scan(FORMATS, file, sink);
  for (const end of [...cuts, bytes.length]) {
    const from = JSON.parse(JSON.stringify(scan.position));
    scan = new Scan(FORMATS, file, sink, from);
    scan.push(bytes.subarray(from.offset, end));
  }
  scan.end();
  scan.finish();
  return facts;
}

describe("what is stored", () => {
  it("never holds an environment", () => {
    const environment = { TOKEN: "s3cret" };
    const files = {
      "a.out": yamlRecord({ environment, stderr: "x" }),
      "b.out": xmlRecord({ environment, stderr: "x" }),
      "cut.out": xmlRecord({ environment }).slice(0, -20),
      "a.sub":
        'environment = "TOKEN=s3cret _CONDOR_DAGMAN_LOG=/a/x.dag.dagman.out"\nglobusrsl = (environment=(TOKEN s3cret))',
      "x.dag": 'JOB a a.sub\nVARS a environment="TOKEN=s3cret" extra="TOKEN=s3cret" myenv="s3cret"\n',
    };
    for (const [path, content] of Object.entries(files)) {
      expect(factsOf(path, content)).not.toEqual([]);
      expect(JSON.stringify(factsOf(path, content))).not.toContain("s3cret");
    }
  });

  it("does not depend on where a large file is cut", () => {
    const task = (index) =>
      (index % 3 ? yamlRecord : xmlRecord)({ exitCode: index % 7, stdout: `é${index}\n`.repeat(50) });
    const tasks = Array.from({ length: 500 }, (_, index) => `${task(index)}[cluster-task id=${index}]\n`);
    const nodes = Array.from({ length: 1200 }, (_, index) => ({ name: `n${index}`, attempts: [{ end: "removed" }] }));
    const logs = Object.entries(workflowFiles({ nodes })).filter(([path]) => /^(jobstate|survey)/.test(path));
    const files = [["a.out", `${tasks.join("")}[cluster-summary tasks=500]`], ["a.err", tasks.join("")], ...logs];
    const random = seededRandom(4);
    for (const [path, content] of files) {
      const cuts = Array.from({ length: 25 }, () => Math.floor(random() * content.length)).sort((a, b) => a - b);
      expect(JSON.stringify(factsOf(path, content, cuts))).toBe(JSON.stringify(factsOf(path, content)));
    }
  });
});

describe("limits and claims", () => {
  it("refuses a record above 16 MB, and keeps those before it", async () => {
    const reading = await read(
      { "a.out": `${yamlRecord()}<invocation ${"x".repeat(17 << 20)}` },
      { chunkBytes: 4 << 20 },
    );
    expect(reading.files).toMatchObject([{ status: "refused", problems: [{ code: "too-large" }] }]);
    expect((await describePegasus(reading)).outputs["a.out"].invocations).toHaveLength(1);
  });

  it("reads on after a PARENT line of megabytes", async () => {
    const { workflows } = await readWorkflow({
      "x.dag": `JOB a a.sub\nPARENT ${"a ".repeat(1e6)}CHILD b\nJOB b a.sub`,
    });
    expect(workflows[0].total).toBe(2);
  });

  it("says so when a log's lines end in CR alone", async () => {
    const { files } = await read({ "x.dag": "JOB a a.sub\rJOB b a.sub\r" });
    expect(files).toMatchObject([{ status: "partial", problems: [{ code: "line-endings" }] }]);
  });

  it("leaves alone files that only look like a workflow's", async () => {
    const files = {
      "a.out": "\x7fELF\0\0\0",
      "x.dag.lib.out": "x",
      "x.dag.bak": "JOB a a.sub\n",
      "notes.txt": "an <invocation of x",
    };
    expect((await read(files)).files.map(({ system }) => system)).not.toContain(pegasus.name);
  });
});
