/**
 * A simulated HTCondor pool with planted faults, written out as log text. Slots take jobs from a queue and often keep
 * their claim, so a black hole eats far more than its share, and so does a healthy slot that is handed a user's bug.
 */
import {
  evict,
  execute,
  jobAd,
  logText,
  seededRandom,
  shadowException,
  submit,
  T0,
  terminate,
} from "../../support/condor-log.ts";

const HOUR = 3600;
const BUGS = ["everywhere", "some-inputs", "few-machines", "one-job-loops", "near-the-fast-limit"];

function dice(seed) {
  const random = seededRandom(seed);
  for (let warm = 0; warm < 8; warm++) random();
  const between = (low, high) => low + random() * (high - low);
  const whole = (low, high) => Math.floor(between(low, high + 1));
  return { between, whole, chance: (share) => random() < share, pick: (list) => list[whole(0, list.length - 1)] };
}

function makeMachines({ between, whole, chance, pick }, { start, hours, harsh }) {
  const size = pick([whole(2, 5), whole(6, 20), whole(6, 20), whole(21, 60), whole(61, 150)]);
  const siteCount = Math.min(whole(1, 6), Math.ceil(size / 3));
  const sites = Array.from({ length: siteCount }, (_, at) => ({
    name: `Site_${at}`,
    evicts: pick([0, 0.03, 0.2]),
    kills: 0,
  }));
  if (siteCount === 1 && chance(0.5)) sites[0].name = null;
  if (siteCount > 1 && chance(0.3)) sites[0].kills = between(0.2, 0.9);
  const machines = Array.from({ length: size }, (_, at) => ({
    name: `wn${at}.example.org`,
    site: sites[at % siteCount],
    slots: size > 60 ? 1 : whole(1, 4),
    speed: between(0.7, 1.4),
    // Healthy machines are not all alike.
    flakiness: between(0.5, 2),
    hole: null,
    fastFailures: 0,
    // The jobs that its hole killed, less those of works that fail everywhere.
    victims: new Set(),
  }));
  for (let holes = Math.min(pick([0, 1, 1, 2, 4]), Math.ceil((size - 1) / (harsh ? 2 : 5))); holes > 0; holes--) {
    pick(machines).hole = {
      kills: pick([1, 1, 0.95, between(0.6, 0.9)]),
      from: chance(0.6) ? start : start + between(0, 0.8) * hours * HOUR,
      // How long a slot of it takes to be matched again.
      pause: pick([30, 300, 1200, 3600]),
    };
  }
  return machines;
}

function makeJobs({ between, whole, chance, pick }, machines, { start, hours, harsh }) {
  const slots = machines.reduce((sum, machine) => sum + machine.slots, 0);
  const wanted = Math.min(900, Math.max(harsh ? 60 : 400, slots * whole(4, 14)));
  const meanSeconds = Math.min(3 * HOUR, (slots * hours * HOUR) / wanted);
  const users = Array.from({ length: whole(1, 5) }, (_, at) => ({
    name: ["ana", "ben", "cho", "dev", "eli"][at],
    style: pick(["clusters", "clusters", "small-clusters", "singles", "singles", "dag"]),
  }));
  const works = [];
  for (let left = wanted; left > 0; left -= works.at(-1).size) {
    works.push({
      user: pick(users),
      step: pick(["skim", "fit", "merge", "plot"]),
      size: Math.min(left, pick([1, whole(5, 20), whole(20, 60), whole(60, 200)])),
      at: start + between(0, 0.8) * hours * HOUR,
      seconds: chance(0.15) ? between(60, 280) : meanSeconds * between(0.4, 1.5),
      fails: pick([0, 0.01, 0.03, 0.1]),
      bug: null,
    });
  }
  for (let bugs = pick([0, 1, 1, 2]); bugs > 0; bugs--) {
    const few = Array.from({ length: whole(1, 3) }, () => pick(machines));
    const work = pick(works.filter(({ size }) => size >= 10)) ?? works[0];
    Object.assign(work, { bug: pick(BUGS), share: between(0.3, 0.7), few });
  }
  let cluster = 1000;
  const jobs = works.flatMap((work) => {
    const each = { clusters: work.size, "small-clusters": whole(2, 6) }[work.user.style] ?? 1;
    const gap = pick([1, 5, 60]);
    return Array.from({ length: work.size }, (_, at) => {
      if (at % each === 0) cluster++;
      return {
        id: `${cluster}.${at % each}`,
        work,
        at,
        ready: Math.floor(work.at + Math.floor(at / each) * gap),
        tries: 0,
      };
    });
  });
  return { jobs: jobs.sort((a, b) => a.ready - b.ready), bugs: works.flatMap(({ bug }) => bug ?? []) };
}

/** How a run ends, and after how long. */
function endOfRun({ between, chance }, job, machine, now, exceptions) {
  const { work } = job;
  const { hole, site } = machine;
  const quickly = (end) => [end, between(3, 120)];
  if (hole && now >= hole.from && chance(hole.kills)) {
    if (!["everywhere", "few-machines", "near-the-fast-limit"].includes(work.bug)) machine.victims.add(job.id);
    return quickly(exceptions && job.tries < 20 ? "aborts" : "fails");
  }
  if (exceptions && chance(0.02)) return quickly("aborts");
  if (chance(site.kills)) return quickly("fails");
  if (work.bug === "everywhere" || work.bug === "few-machines") return quickly("fails");
  if (work.bug === "some-inputs" && chance(work.share)) return quickly("fails");
  if (work.bug === "one-job-loops" && job.at === 1) return quickly(job.tries < 40 ? "requeues" : "fails");
  if (work.bug === "near-the-fast-limit") return ["fails", 270 / machine.speed];
  const seconds = (work.seconds * between(0.6, 1.4)) / machine.speed;
  if (chance(work.fails * machine.flakiness))
    return chance(0.5) ? quickly("fails") : ["fails", seconds * between(0, 1)];
  return chance(site.evicts) ? ["evicted", seconds * between(0, 1)] : ["succeeds", seconds];
}

/**
 * A `harsh` pool may have as few as 60 jobs, all of one or two works, and half of its machines broken.
 * With `exceptions`, black holes end runs by shadow exceptions, as do 2% of the runs on any machine.
 */
export function faultyPool(seed, { harsh = false, exceptions = false } = {}) {
  const roll = dice(seed);
  const hours = roll.pick([4, 12, 24, 72]);
  const start = T0 + roll.whole(0, 23) * HOUR;
  const machines = makeMachines(roll, { start, hours, harsh });
  const { jobs, bugs } = makeJobs(roll, machines, { start, hours, harsh });
  // A log for each user, or one for all that may or may not name the owners.
  const layout = roll.pick(["own-logs", "own-logs", "owners", "owners", "anonymous"]);
  const retries = roll.chance(0.3);
  const logs = new Map();
  const write = ({ work }, ...events) => {
    const path = layout === "own-logs" ? `${work.user.name}/jobs.log` : "EventLog";
    if (!logs.has(path)) logs.set(path, []);
    logs.get(path).push(...events);
  };
  for (const job of jobs) {
    const { user, step } = job.work;
    const submitted = submit(job.id, job.ready, { dagNode: user.style === "dag" ? `${step}_${job.at}` : undefined });
    write(job, submitted, ...(layout === "owners" ? [jobAd(submitted, { Owner: user.name })] : []));
  }

  const queue = [...jobs];
  const slots = machines.flatMap((machine) =>
    Array.from({ length: machine.slots }, () => ({ machine, free: start + roll.whole(0, 300), claim: null })),
  );
  while (queue.length > 0) {
    const slot = slots.reduce((first, other) => (other.free < first.free ? other : first));
    const { machine, free: now } = slot;
    const allowed = queue.filter(({ work }) => work.bug !== "few-machines" || work.few.includes(machine));
    const waiting = allowed.filter(({ ready }) => ready <= now);
    if (waiting.length === 0) {
      const next = Math.min(...allowed.map(({ ready }) => ready));
      Object.assign(slot, { claim: null, free: next + roll.whole(0, 120) });
      continue;
    }
    const user =
      waiting.some(({ work }) => work.user === slot.claim) && roll.chance(0.8)
        ? slot.claim
        : roll.pick(waiting).work.user;
    const job = waiting.find(({ work }) => work.user === user);
    const [ending, seconds] = endOfRun(roll, job, machine, now, exceptions);
    const end = now + Math.ceil(seconds);
    const failed = ending === "fails" || ending === "requeues";
    const again =
      ending === "evicted" || ending === "aborts" || ending === "requeues" || (failed && retries && job.tries < 2);
    const exit = { exitCode: failed ? 1 : ending === "succeeds" ? 0 : undefined };
    write(
      job,
      execute(job.id, now, { site: machine.site.name, machine: machine.name }),
      ending === "aborts"
        ? shadowException(job.id, end, "Cannot start the job")
        : (again ? evict : terminate)(job.id, end, exit),
    );
    if ((failed || ending === "aborts") && end - now <= 300) machine.fastFailures++;
    if (again) Object.assign(job, { ready: end + 1, tries: job.tries + 1 });
    else queue.splice(queue.indexOf(job), 1);
    const isBroken = machine.hole && now >= machine.hole.from;
    Object.assign(slot, { claim: user, free: end + roll.whole(2, isBroken ? machine.hole.pause : 30) });
  }
  const files = Object.fromEntries(
    [...logs].map(([path, events]) => [path, logText(events.sort((a, b) => a.at - b.at))]),
  );
  return { files, machines, bugs, layout, jobs: jobs.length };
}
