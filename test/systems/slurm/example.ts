import { dice as createDice } from "../../simulation/random.ts";
import { attempt, pending, running, T0, table } from "../../support/slurm.ts";

const HOUR = 3600;
const MONDAY = Date.UTC(2026, 11, 21, 7) / 1000 - T0;

/** Four invented days of a small GPU cluster, on which gpu03 fails every job that it gets on the last. */
export function exampleTable() {
  const dice = createDice(12);
  const jobs = [];
  let id = 58_200;
  const add = (jobId, submit, hours, { busy = 0.9, usedMb, ...job }) => {
    const start = MONDAY + submit + dice.between(20, 1500);
    const seconds = Math.round(hours * dice.between(3000, 4200));
    const steps = [["batch", Math.round(seconds * job.cores * busy), usedMb + dice.between(0, 300)]];
    const times = { submit: MONDAY + submit, start, end: start + seconds };
    jobs.push(attempt(jobId, { ...times, cluster: "summit-hill", steps, ...job }));
    return jobs.at(-1);
  };
  const training = { user: "mei", group: "cs", account: "vision", partition: "gpu", name: "train", limit: 12 * HOUR };
  const large = { ...training, cores: 8, gpus: 2, memory: 65_536, usedMb: 41_000 };
  const folding = { ...large, user: "omar", group: "biology", account: "proteins", name: "fold", gpus: 1 };
  const aligning = { user: "lena", group: "biology", account: "genomes", name: "align", cores: 16, memory: 131_072 };
  for (let day = 0; day < 4; day++) {
    const morning = day * 24 * HOUR;
    for (const hour of [0, 2, 5]) add(id++, morning + hour * HOUR, 7, { ...large, node: `gpu0${dice.between(1, 2)}` });
    const array = id;
    id += 12;
    for (let task = 0; task < 12; task++) {
      const node = `gpu0${2 + (task % 3)}`;
      const fails = day === 3 && node === "gpu03";
      const ending = fails ? { state: "FAILED", exit: "1:0" } : {};
      add(`${array}_${task}`, morning + HOUR, fails ? 0.01 : 3, { ...folding, ...ending, node, raw: id - 1 - task });
    }
    for (let sample = 0; sample < 6; sample++) {
      add(id++, morning + 3 * HOUR, 1.5, { ...aligning, busy: 0.07, usedMb: 9000, node: `cpu0${1 + (sample % 2)}` });
    }
    const preempted = add(id, morning + 4 * HOUR, 2, {
      ...large,
      partition: "spot",
      state: "PREEMPTED",
      node: "gpu04",
    });
    add(id++, preempted.end - MONDAY, 4, { ...large, partition: "spot", node: "gpu01" });
  }
  const evening = { cluster: "summit-hill", submit: MONDAY + 84 * HOUR };
  jobs.push(
    running(id++, { ...large, ...evening, start: evening.submit + 40, node: "gpu01" }),
    pending(id++, { ...large, ...evening, gpus: 4, reason: "Resources" }),
    pending(id++, { ...aligning, ...evening, reason: "JobHeldUser" }),
    pending(`${id}_[0-11]`, { ...folding, ...evening, reason: "Priority" }),
  );
  return table(jobs);
}
