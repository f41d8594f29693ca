import { evict, execute, jobAd, seededRandom, submit, T0, terminate } from "../../support/condor-log.ts";
import { DAY, log } from "./support.ts";

/**
 * One user's jobs, submitted evenly over the `days` that end half a day after `T0`. `sites` gives each site's number of
 * machines. The callbacks get `{ time, site, machine }`, where `time` runs from 0 to 1: `load` weighs a machine's share
 * of the runs, and `fails` and `evicts` give chances. An evicted job runs again.
 */
export function naturalPool(seed, options) {
  const { jobs = 2000, perCluster = 20, days = 5, sites, fast = false, waits = 600 } = options;
  const { load = () => 1, fails = () => 0.03, evicts = () => 0 } = options;
  const random = seededRandom(seed);
  const between = (low, high) => Math.floor(low + random() * (high - low));
  const machines = Object.entries(sites).flatMap(([site, size]) =>
    Array.from({ length: size }, (_, n) => ({ site, machine: `${site}${n}` })),
  );
  const start = T0 + DAY / 2 - days * DAY;
  const place = (time) => {
    const weights = machines.map((machine) => load({ time, ...machine }));
    let left = random() * weights.reduce((a, b) => a + b);
    return machines.find((_, at) => {
      left -= weights[at];
      return left < 0;
    });
  };
  const events = [];
  for (let n = 0; n < jobs; n++) {
    const cluster = Math.floor(n / perCluster);
    const id = `${cluster + 1}.${n % perCluster}`;
    let at = start + Math.floor((cluster * perCluster * days * DAY) / jobs);
    events.push(submit(id, at), jobAd(submit(id, at), { Owner: "ann" }));
    for (let isOver = false; !isOver; ) {
      at += between(10, waits);
      const time = (at - start) / (days * DAY);
      const run = { time, ...place(time) };
      events.push(execute(id, at, run));
      const hasFailed = random() < fails(run);
      at += hasFailed && fast ? between(5, 120) : between(600, 3000);
      isOver = hasFailed || random() >= evicts(run);
      events.push(isOver ? terminate(id, at, { exitCode: Number(hasFailed) }) : evict(id, at));
    }
  }
  return log(events);
}
