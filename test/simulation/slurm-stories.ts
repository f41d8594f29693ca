import { attempt, jobcomp, json, pending, running, table } from "../support/slurm.ts";
import { growing } from "./growing.ts";

const TIMES = [100, 1000, 2500, 9000];

/** A requeued job, an id that is used again, and an array whose last two tasks run or are cancelled. */
function attempts(dice) {
  const tasks = dice.chance(0.5)
    ? [attempt("3_2", { start: 1200, end: 2000 }), attempt("3_3", { start: 2000, end: 3000, raw: 3 })]
    : [pending("3_[2-3]", { state: "CANCELLED", end: 2000 })];
  return [
    attempt(1, { state: dice.pick(["REQUEUED", "PREEMPTED"]), end: 900, gpus: 1, steps: [["batch", 50, 20]] }),
    attempt(1, { submit: 900, start: dice.pick([950, 2000]), end: 3000, gpus: 1, name: "two\nlines" }),
    attempt(2, { state: "FAILED", exit: "3:0", end: 700 }),
    attempt(2, { user: "bob", submit: 2400, start: 2600 }),
    attempt("3_1", { start: 500, end: 1200 }),
    ...tasks,
  ];
}

function listedAt(time, all) {
  const rows = all.filter(({ id, submit, start, end }) => (id.includes("_") ? (start ?? end) : submit) <= time);
  const left = all.filter((job) => job.id.includes("_") && !rows.includes(job));
  const range = left.length > 0 ? [pending(`3_[${/_\[?(\d)/.exec(left[0].id)[1]}-3]`)] : [];
  const seen = rows.map((job) => {
    if (job.end <= time) return job;
    const { state: _state, start, end: _end, ...rest } = job;
    return start <= time ? running(job.id, { ...rest, start }) : pending(job.id, { ...rest, reason: "JobHeldUser" });
  });
  return [...seen, ...range];
}

export const SLURM_STORIES = {
  "overlapping sacct polls beside jobcomp": (dice) => {
    const all = attempts(dice);
    const polls = TIMES.filter(() => dice.chance(0.8)).map(
      (time) => `${table(listedAt(time, all))}sacct: polled from ${1_740_988_000 + time} to ${1_740_989_000 + time}\n`,
    );
    const cut = dice.between(0, polls.length);
    const files = { "sacct/1.txt": polls.slice(0, cut).join(""), "sacct/2.txt": polls.slice(cut).join("") };
    return Object.entries({ ...files, "jobcomp.log": jobcomp(all) }).map(([path, text]) => growing(dice, path, text));
  },
  "sacct output saved over itself, and as JSON": (dice) => {
    const all = attempts(dice);
    const saved = TIMES.map((time) => ({ path: "sacct.txt", bytes: Buffer.from(table(listedAt(time, all))) }));
    return [saved, growing(dice, "sacct.json", json(listedAt(dice.pick(TIMES), all), { old: dice.chance(0.5) }))];
  },
};
