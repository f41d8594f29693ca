import { qstat, record, T0, wholeJob } from "../support/pbs.ts";
import { workflowFiles } from "../support/workflow.ts";
import { growing } from "./growing.ts";

function accountingLines(dice) {
  const jobs = Array.from({ length: dice.between(2, 4) }, (_, job) => {
    const [id, ctime] = [`${job + 1}.srv`, dice.between(0, 7200)];
    const lines = wholeJob(id, ctime, { exit: dice.pick([0, 0, 137]) });
    if (dice.chance(0.3))
      lines.splice(
        1,
        0,
        record(ctime + 2, "S", id, { start: ctime + 2, exec_host: "n2/0" }),
        record(ctime + 8, "R", id),
      );
    return lines.slice(0, dice.pick([1, 2, 9, 9]));
  });
  return jobs.flat().sort((a, b) => a.slice(0, 19).localeCompare(b.slice(0, 19)));
}

function attempts(dice) {
  const failures = Array.from({ length: dice.between(0, 1) }, () => ({ exitCode: 2, error: "no input\n" }));
  return [...failures, dice.pick([{}, {}, { end: "running" }, { end: "held", reason: "disk full" }])];
}

export const OTHER_STORIES = {
  "PBS daily files and a copy": (dice) => {
    const lines = accountingLines(dice);
    const cut = dice.between(0, lines.length);
    const files = { 20250303: lines.slice(0, cut), 20250304: lines.slice(cut), "all.log": lines };
    return Object.entries(files).map(([path, content]) => growing(dice, path, content.join("")));
  },
  "qstat snapshots beside accounting": (dice) => {
    const format = dice.pick(["text", "json", "xml"]);
    const onePath = dice.chance(0.5);
    const snapshots = [1, 2, 3].map((n) => {
      const [time, ids] = [n * 2000, ["1.srv", "7.srv", "8.srv"].filter((id) => id === "8.srv" || dice.chance(0.6))];
      const text = qstat[format](
        Object.fromEntries(ids.map((id) => [id, { job_state: dice.pick(["Q", "R", "H"]), Job_Name: `n${n}` }])),
        time,
      );
      return onePath
        ? [{ path: "qstat.txt", bytes: Buffer.from(text), modified: T0 + time }]
        : growing(dice, `qstat-${n}.txt`, text, T0 + time);
    });
    return [...(onePath ? [snapshots.flat()] : snapshots), growing(dice, "20250303", accountingLines(dice).join(""))];
  },
  "a qstat in which little but the time changes": (dice) => {
    const started = { ctime: T0, stime: T0 + 10 };
    const listings = [1, 2, 3, 4].map((n) => {
      const time = n * 2000;
      const jobs = { "7.srv": { job_state: dice.pick(["Q", "Q", "H"]), ctime: T0, mtime: T0 + 5 } };
      for (const id of ["8.srv", "9.srv"])
        if (dice.chance(0.8)) jobs[id] = { ...started, "resources_used.walltime": time };
      return { path: "qstat.json", bytes: Buffer.from(qstat.json(jobs, time)), modified: T0 + time };
    });
    const lines = wholeJob("8.srv").slice(0, dice.between(1, 3));
    return [listings, growing(dice, "20250303", lines.join(""))];
  },
  "a qstat and an accounting record dated far ahead": (dice) => {
    const FAR = 40 * 365 * 86_400;
    const snapshots = dice.chance(0.5) ? [FAR, 3000] : [3000, FAR];
    const listing = (time) => qstat.json(time === FAR ? { "7.srv": "H" } : { "7.srv": "R", "8.srv": "Q" }, time);
    const lines = accountingLines(dice);
    lines.splice(dice.between(0, lines.length), 0, wholeJob("9.srv", FAR)[2]);
    return [
      snapshots.map((time, n) => ({ path: "qstat.json", bytes: Buffer.from(listing(time)), modified: T0 + 3000 + n })),
      growing(dice, "20250303", lines.join("")),
    ];
  },
  "a workflow directory": (dice) => {
    const nodes = ["split", "merge"].slice(dice.between(0, 1)).map((name) => ({ name, attempts: attempts(dice) }));
    const files = Object.entries(workflowFiles({ nodes, exit: dice.pick([undefined, 1]) }));
    return files.map(([path, content]) => growing(dice, `run/${path}`, content).slice(dice.chance(0.7) ? -1 : 0));
  },
};
