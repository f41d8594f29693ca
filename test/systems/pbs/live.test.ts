import { describe, expect, it } from "vitest";
import { siteReport } from "../../../lib/questions/report.ts";
import { listNodes } from "../../../lib/systems/pbs/questions/nodes.ts";
import { fileAt, jobsOf, pbsnodes, qstat, record, statesOf, T0, wholeJob } from "../../support/pbs.ts";
import { read } from "../../support/read.ts";

const SYNTAXES = ["text", "json", "xml", "dsv"];
const snapshot = (time, jobs, syntax = "text", path = `qstat.${time}`) => fileAt(time, path, qstat[syntax](jobs, time));
const log = (...lines) => fileAt(0, "log", lines.join(""));

describe.each([...SYNTAXES, "tabbedJson"])("qstat as %s", (syntax) => {
  it("maps every state letter", async () => {
    const letters = { Idle: "QWT?", Held: "H", Running: "REBSU", Completed: "CFX", Removed: "M" };
    const all = Object.entries(letters).flatMap(([state, some]) => [...some].map((letter) => [letter, state]));
    const jobs = Object.fromEntries(all.map(([letter], index) => [`${index}.srv`, letter]));
    const states = await statesOf([snapshot(0, { ...jobs, "99.srv": { job_state: "F", substate: 91 } }, syntax)]);
    expect(Object.values(states)).toEqual([...all.map(([, state]) => state), "Removed"]);
  });

  it("gives a job's details, and never its environment", async () => {
    const job = {
      ...{ Job_Name: "a<b & c|d", egroup: "physics", Account_Name: "ice", exec_host: "n1/0-3+n2/0-3" },
      ...{ ctime: "Mon Mar  3 01:00:00 2025", "Resource_List.walltime": "02:00:00", Variable_List: "TOKEN=secret" },
      "resources_used.walltime": "00:10:00",
    };
    const jobs = await jobsOf([snapshot(1000, { "1.srv": job }, syntax)], { timezone: "Europe/Oslo" });
    expect(jobs["1.srv"]).toMatchObject({
      ...{ name: "a<b & c|d", user: "ann", group: "physics", account: "ice", machine: "n1", cores: 8 },
      ...{ submitted: T0, started: T0 + 400, since: T0 + 400, requestedWallSeconds: 7200, lastListed: T0 + 1000 },
    });
    expect(JSON.stringify(jobs)).not.toContain("secret");
  });

  it("ends the jobs that a newer snapshot no longer lists, without guessing how", async () => {
    const older = snapshot(100, { "1.srv": "R", "2.srv": "Q", "3.srv": "R" }, syntax);
    const files = [snapshot(9000, { "3.srv": "R" }, syntax), older, snapshot(400, { "3.srv": "R" }, syntax)];
    expect(await jobsOf(files)).toMatchObject({
      "1.srv": { state: "Completed", since: T0 + 400, unlisted: T0 + 400, exitCode: null, ended: null },
      "2.srv": { state: "Removed" },
      "3.srv": { state: "Running", unlisted: null },
    });
    expect((await siteReport((await read(files)).dataset, ["local"])).total).toMatchObject({ goodJobs: 0, badJobs: 0 });
  });

  it("concludes nothing from a snapshot that is cut short", async () => {
    const jobs = { "1.srv": "R", "2.srv": "R", "3.srv": "R" };
    const { content } = snapshot(400, jobs, syntax);
    for (let cut = 0; cut < content.length; cut++) {
      // Text that stops between two jobs cannot be told from a shorter queue.
      if (["text", "dsv"].includes(syntax) && /batch\n+$/.test(content.slice(0, cut))) continue;
      const states = await statesOf([snapshot(100, jobs, syntax), fileAt(400, "cut", content.slice(0, cut))]);
      expect(
        Object.entries(states).filter(([, state]) => state !== "Running"),
        `cut at ${cut}`,
      ).toEqual([]);
    }
  });
});

describe("qstat's oddities", () => {
  it("joins folds, and takes no attribute from inside a value", async () => {
    const text = qstat.text({
      "1.srv": { exec_host: "node1/0+no\n\tde2/0+node\n        3/0", Variable_List: "F=() {\n    queue = fake\n}" },
    });
    expect((await jobsOf(text))["1.srv"]).toMatchObject({ cores: 3, machine: "node1", queue: "batch" });
  });

  it("reads the invalid JSON that PBS Pro prints as it reads valid JSON", async () => {
    const job = { comment: "COMMENT", job_state: "H", "Resource_List.ncpus": 4, "Variable_List.queue": "ENV" };
    const json = qstat.json({ "1.srv": job, "2.srv": "R" }, 400);
    const broken = json.replace("COMMENT", 'held: "why"').replace('"ENV"', '005,\n"F":"() {\n}\n"');
    const older = snapshot(100, { "3.srv": "R" });
    const jobs = await jobsOf([older, fileAt(0, "q", broken)]);
    expect(jobs).toEqual(await jobsOf([older, fileAt(0, "q", json.replace("COMMENT", 'held: \\"why\\"'))]));
    expect([jobs["1.srv"].holdReason, jobs["3.srv"].state]).toEqual(['held: "why"', "Completed"]);
  });

  it("claims no other JSON, XML or indented text", async () => {
    const files = { a: '{"nodes":{"a":{"state":"on"}}}', b: "<Data><Row/></Data>", c: "if x:\n    state = 1\n" };
    expect((await read(files)).files.map(({ status }) => status)).toEqual(["unknown", "unknown", "unknown"]);
  });

  it("leaves a job's own output alone, whatever a prologue has printed into it", async () => {
    const listing = qstat.text({ "1.srv": "R" });
    const files = {
      "banner.out": "Job Id: 1.srv\nUser: ann\nhello\n",
      "record.out.000": `${listing}- invocation: True\n  user: ann\n`,
      "settings.out": "solver\n  state = ready\n",
      "qstat.out": listing,
      "pbsnodes.out": pbsnodes.text({ n1: { state: "free", np: 4 } }),
      "bare.txt": pbsnodes.text({ n1: { state: "free" } }),
    };
    expect((await read(files)).files.map(({ format }) => format)).toEqual([
      ...["job-stdout", "job-stdout", "job-stdout"],
      ...["pbs-qstat", "pbs-pbsnodes", "pbs-pbsnodes"],
    ]);
  });
});

describe("what a snapshot may conclude", () => {
  const busy = snapshot(100, { "1.srv": "R" });
  it.each([
    ["an idle Torque's XML", snapshot(400, {}, "xml"), "Completed"],
    ["an idle PBS Pro's JSON", snapshot(400, {}, "json"), "Completed"],
    ["an empty file, which a failed qstat leaves too", snapshot(400, {}), "Running"],
    ["another server's jobs", snapshot(400, { "2.other": "R" }), "Running"],
    ["another idle server", fileAt(400, "other", qstat.json({}, 400, "other")), "Running"],
    ["another file of the same second", snapshot(100, { "2.srv": "R" }, "text", "part2"), "Running"],
    ["the same file written again in that second", snapshot(100, { "2.srv": "R" }), "Completed"],
    ["older JSON in a younger file", fileAt(999, "old", qstat.json({ "2.srv": "R" }, 50)), "Running"],
  ])("%s", async (_, file, state) => expect((await statesOf([busy, file]))["1.srv"]).toBe(state));

  it("brings back a job that is listed again", async () => {
    const files = [busy, snapshot(400, { "2.srv": "R" }), snapshot(8000, { "1.srv": "R" })];
    expect(await statesOf(files)).toEqual({ "1.srv": "Running", "2.srv": "Completed" });
  });
});

describe("a job in both qstat and accounting", () => {
  const [Q, S, E] = wholeJob("1.srv.example.org");
  const jobIn = async (...files) => {
    const [job, ...others] = Object.values(await jobsOf(files));
    expect(others.filter(({ id }) => id.startsWith("1."))).toEqual([]);
    return job;
  };
  const finished = { job_state: "C", start_time: T0 + 10, comp_time: T0 + 110, exit_status: 0 };

  it("is one job under either spelling, with what each knows", async () => {
    const job = await jobIn(log(Q), snapshot(5, { "1.srv": { job_state: "H", comment: "no funds" } }));
    expect(job).toMatchObject({ id: "1.srv.example.org", state: "Held", user: "ann", holdReason: "no funds" });
    expect(job.files).toEqual(["log", "qstat.5"]);
  });

  it("follows whichever is newer", async () => {
    expect((await jobIn(log(Q, S), snapshot(5, { "1.srv": "Q" }))).state).toBe("Running");
    expect((await jobIn(log(Q), snapshot(20, { "1.srv": "R" }))).state).toBe("Running");
    expect((await jobIn(log(Q, S), snapshot(20, { "1.srv": "Q" }))).state).toBe("Idle");
  });

  it("is not set back by old text in a younger file", async () => {
    const running = { "1.srv": { start_time: T0 + 10 } };
    expect((await jobIn(log(Q, S), snapshot(999, { "1.srv": { job_state: "Q", mtime: T0 } }))).state).toBe("Running");
    expect((await jobIn(log(Q, S, E), snapshot(999, running))).state).toBe("Completed");
    expect((await jobIn(log(Q, S, record(50, "R", "1.srv")), snapshot(999, running))).state).toBe("Idle");
  });

  it("has one run, whichever of them saw it end", async () => {
    for (const lines of [[], [Q], [Q, S], [Q, S, E]]) {
      const { runs } = await jobIn(log(...lines), snapshot(200, { "1.srv": finished }));
      expect(runs).toMatchObject([{ outcome: "succeeded", seconds: 100, end: T0 + 110 }]);
    }
  });

  it("stays ended in a wrong zone, where qstat's times seem to come after the end", async () => {
    const ahead = log(...wholeJob("1.srv", 0, {}, 7200));
    for (const job_state of ["E", "C"]) {
      const job = await jobIn(ahead, snapshot(111, { "1.srv": { job_state, start_time: "Mon Mar  3 02:00:10 2025" } }));
      expect(job).toMatchObject({ state: "Completed", starts: 1 });
    }
  });

  it("ends when it is no longer listed, until its E record tells how", async () => {
    const snapshots = [snapshot(5, { "1.srv": "Q" }), snapshot(300, { "2.srv": "Q" })];
    expect(await jobIn(log(Q, S), ...snapshots)).toMatchObject({ state: "Completed", exitCode: null });
    expect(await jobIn(log(Q, S, E), ...snapshots)).toMatchObject({ exitCode: 0, unlisted: null, since: T0 + 110 });
    expect((await jobIn(log(...wholeJob("1.srv", 0, {}, 7200).slice(0, 2)), ...snapshots)).state).toBe("Completed");
  });
});

describe.each(SYNTAXES)("pbsnodes as %s", (syntax) => {
  const cluster = {
    n10: { state: "free", np: 36, jobs: "0-8,18-26/5.srv,27/6.srv, 3/7.srv" },
    n2: { state: "Offline,job-exclusive", np: 8, jobs: "0/8.srv", note: "bad disk" },
    n3: { state: "free", pcpus: 64, "resources_available.ncpus": 32, "resources_assigned.ncpus": 12 },
    n4: { state: "job-exclusive", pcpus: 16, jobs: "9.srv/0, 9.srv/1" },
  };
  const nodesAt = (time, nodes) => fileAt(time, `nodes.${time}`, pbsnodes[syntax](nodes, time));
  const nodesOf = async (files, query) => listNodes((await read(files)).dataset, ["local"], query);

  it("counts slots on the nodes that are up, in the newest snapshot", async () => {
    const answer = await nodesOf([nodesAt(400, cluster), nodesAt(100, { old: cluster.n2 })]);
    expect(answer).toMatchObject({ nodeCount: 4, nodesDown: 1, slots: 92, slotsUp: 84, slotsUsed: 33, slotsFree: 37 });
    expect(answer.nodes.map(({ name, slotsFree }) => `${name} ${slotsFree}`)).toEqual([
      "n2 0",
      "n3 20",
      "n4 0",
      "n10 17",
    ]);
    const down = await nodesOf([nodesAt(400, cluster)], { state: "down" });
    expect(down).toMatchObject({
      nodeCount: 4,
      nodes: [{ name: "n2", comment: "bad disk" }],
      hosts: [{ at: T0 + 400 }],
    });
  });

  it("loses no node to a snapshot that is cut short", async () => {
    const newer = nodesAt(400, { ...cluster, n10: { state: "down", np: 36 } });
    const cut = { ...newer, content: newer.content.slice(0, newer.content.indexOf("32") + 1) };
    expect(await nodesOf([nodesAt(100, cluster), cut])).toMatchObject({ nodeCount: 4, nodesDown: 2, slots: 92 });
    expect((await read([cut])).files).toMatchObject([
      { status: "partial", problems: [{ code: "snapshot-cut-short" }] },
    ]);
  });
});

describe("an array that a listing without -t folds", () => {
  const whole = { "7[].srv": "B", "7[1].srv": "R", "7[2].srv": "Q" };
  const folded = { "7[].srv": { job_state: "B", array_state_count: "Queued:40 Running:1 Exiting:0 Expired:0" } };

  it.each([60, 9000])("keeps its subjobs until a listing speaks for them (every %d s)", async (step) => {
    const after = async (...lists) => {
      const jobs = await jobsOf([whole, ...lists].map((list, at) => snapshot(at * step, list)));
      return [jobs["7[1].srv"], jobs["7[2].srv"]].map(({ state, unlisted }) =>
        unlisted ? (unlisted - T0) / step : state,
      );
    };
    expect(await after(folded, folded)).toEqual(["Running", "Idle"]);
    expect(await after(folded, folded, { "8[].srv": "Q" })).toEqual([3, 3]);
    expect(await after(folded, { "7[].srv": "B", "7[2].srv": "R" }, folded)).toEqual([2, "Running"]);
    expect(await after({ "7[].srv": "F" })).toEqual([1, 1]);
  });

  it("has its waiting subjobs named in a report's caveat", async () => {
    const caveats = async (jobs) => (await siteReport((await read([snapshot(0, jobs)])).dataset, ["local"])).caveats;
    expect(await caveats(folded)).toMatchObject([{ kind: "unlisted-jobs", message: expect.stringContaining(" 40 ") }]);
    expect(await caveats({ ...whole, ...folded })).toEqual([]);
  });
});
