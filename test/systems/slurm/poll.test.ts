import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { sacctCommand } from "../../../lib/systems/slurm/status-command.ts";
import { dice as createDice } from "../../simulation/random.ts";
import { attempt, pending, running, T0, table } from "../../support/slurm.ts";
import { readSlurm } from "./support.ts";

const [HOUR, DAY] = [3600, 86_400];

/** Answers as Slurm does at `time`. A job that never starts is held, and `late` is when its records reach the database. */
function answer(jobs, time, { program, args }) {
  const option = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
  const known = jobs.filter(({ submit, late = submit }) => late <= time);
  const shown = known.map(({ state, ...job }) => {
    if (job.end !== null && job.end <= time) return { state, ...job };
    if (job.start === null || job.start > time) return pending(job.id, { ...job, start: null, end: null });
    return running(job.id, { ...job, end: null, elapsed: time - job.start });
  });
  if (program === "squeue") {
    const waiting = shown.filter(({ state }) => state === "PENDING");
    return waiting.map(({ id, submit }) => `${id}|PENDING|${T0 + submit}|N/A|JobHeldUser\n`).join("");
  }
  const [from, to] = ["-S", "-E"].map((name) => Date.parse(`${option(name)}Z`) / 1000 - T0);
  const rows = shown.filter(({ id, state, submit, start, end }) => {
    if (submit > to || (end ?? from) < from) return false;
    if (option("-j")) return option("-j").split(",").includes(id);
    return option("-s") ? state === "CANCELLED" && end <= to : start !== null;
  });
  const delimiter = args.at(-1).split("=")[1];
  const valuesOf = (job) =>
    option("-o")
      .split(",")
      .map((name) => table([job], [name]).slice(name.length + 1, -1));
  return rows.map((job) => `${valuesOf(job).join(delimiter)}${delimiter}\n`).join("");
}

function cluster(jobs) {
  const root = mkdtempSync(join(tmpdir(), "jobtrail-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const paths = () => readdirSync(join(root, "sacct")).map((name) => join(root, "sacct", name));
  const files = () => Object.fromEntries(paths().map((path) => [path, readFileSync(path, "utf8")]));
  const self = {
    notes: null,
    failures: [],
    paths,
    files,
    read: () => readSlurm(files()),
    async poll(time, { clock = time, fails = (_call) => false } = {}) {
      const round = {
        root,
        now: () => T0 + clock,
        run: async (call) => ({
          output: answer(jobs, time, call),
          failure: fails(call) ? "ended with exit code 1" : null,
        }),
        fail: ({ program }) => self.failures.push(program),
      };
      self.notes = JSON.parse(JSON.stringify(await sacctCommand.poll(round, self.notes)));
    },
  };
  return self;
}

it("writes nothing while only the time that jobs have run changes, but for a line an hour", async () => {
  const slurm = cluster([attempt(1, { end: 100 }), running(2), pending(3)]);
  await slurm.poll(600);
  const first = slurm.files();
  for (const time of [1200, 1800, 3000]) await slurm.poll(time);
  expect(slurm.files()).toEqual(first);
  await slurm.poll(4200);
  const added = Object.values(slurm.files())[0].slice(Object.values(first)[0].length);
  expect(added).toMatch(/^JobID.*\nsacct: polled.*\n$/);
  expect((await slurm.read()).all.map(({ state }) => state)).toEqual(["Completed", "Running", "Held"]);
});

it("lets no job's name pass for a row", async () => {
  const slurm = cluster([attempt(1, { name: `x\n${table([attempt(2, { user: "bob" })])}` })]);
  await slurm.poll(DAY);
  expect((await slurm.read()).all.map(({ id }) => id)).toEqual(["1"]);
});

it("finds the jobs of an outage that reach the database after it", async () => {
  const slurm = cluster([attempt(1, { submit: HOUR, start: HOUR, end: 2 * HOUR, late: 9 * HOUR + 300 })]);
  for (const time of [0, 9 * HOUR, 9.2 * HOUR, 9.6 * HOUR]) await slurm.poll(time);
  expect((await slurm.read()).hours).toEqual([4, 0]);
});

it("asks for less at once until the database can answer", async () => {
  const slurm = cluster([attempt(1, { submit: HOUR, start: HOUR, end: 2 * HOUR })]);
  await slurm.poll(0);
  const fails = ({ args }) =>
    Date.parse(args[args.indexOf("-E") + 1]) - Date.parse(args[args.indexOf("-S") + 1]) > 4 * HOUR * 1000;
  for (let tries = 0; tries < 4; tries++) await slurm.poll(DAY, { fails });
  expect([slurm.failures[0], (await slurm.read()).hours]).toEqual(["sacct", [4, 0]]);
});

it("takes off what a crash left of a poll", async () => {
  const slurm = cluster([attempt(1)]);
  await slurm.poll(600);
  appendFileSync(slurm.paths()[0], "JobID|Sta");
  await slurm.poll(3 * DAY);
  expect(await slurm.read()).toMatchObject({ hours: [4, 0], caveats: [] });
});

it("says so when a day's file is missing", async () => {
  const slurm = cluster([]);
  for (let time = 0; time < 2 * DAY; time += 2 * HOUR) await slurm.poll(time);
  rmSync(slurm.paths()[1]);
  expect((await slurm.read()).caveats).toMatchObject([{ kind: "missing-polls" }]);
});

it.each([1, 2, 3, 4, 5, 6])(
  "books each job once through failures, lost notes and wrong clocks (seed %i)",
  async (seed) => {
    const dice = createDice(seed);
    const jobs = Array.from({ length: 20 }, (_, place) => {
      const submit = dice.between(-3 * DAY, 5 * DAY);
      if (place % 5 === 0)
        return pending(place + 1, { state: "CANCELLED", submit, end: submit + dice.pick([60, DAY]) });
      return attempt(place + 1, {
        submit,
        start: submit + 60,
        end: submit + 60 + HOUR,
        late: submit + dice.between(0, 900),
      });
    });
    const slurm = cluster(jobs);
    await slurm.poll(0);
    for (let time = 0; time < 6 * DAY; time += dice.pick([600, 600, 5 * HOUR, 1.5 * DAY])) {
      if (dice.chance(0.2)) slurm.notes = dice.pick([null, "x", { digests: 1 }]);
      const clock = time + (dice.chance(0.25) ? dice.pick([-2 * HOUR, 3 * HOUR, 100 * DAY]) : 0);
      await slurm.poll(time, { clock, fails: () => dice.chance(0.03) });
    }
    await slurm.poll(7 * DAY);
    const { all, hours, caveats } = await slurm.read();
    expect([all.length, hours, caveats]).toEqual([20, [16 * 4, 0], []]);
    expect(all.filter(({ ended }) => ended === null)).toEqual([]);
  },
);
