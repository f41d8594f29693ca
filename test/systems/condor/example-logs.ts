// The logs in examples/condor: a day of an invented pool. `npx tsx test/systems/condor/write-examples.ts` writes them.
import { adsText, completedAd } from "../../support/condor-ads.ts";
import {
  evict,
  execute,
  hold,
  imageSize,
  jobAd,
  logText,
  release,
  remove,
  seededRandom,
  submit,
  terminate,
} from "../../support/condor-log.ts";

const START = Date.UTC(2026, 11, 24, 6) / 1000;
/** The logs were copied at this time, so some jobs are unfinished. */
const END = START + 9 * 3600;

export const BLACK_HOLE = "wn03.lakeside.example.org";

const SITES = [
  { site: "Hilltop", evictions: 0.02 },
  { site: "Lakeside", evictions: 0.02 },
  { site: "Harbour", evictions: 0.35 },
  { site: "Campus", evictions: 0.05 },
];
const MACHINES = SITES.flatMap((place) =>
  [1, 2, 3, 4].map((node) => ({ ...place, machine: `wn0${node}.${place.site.toLowerCase()}.example.org` })),
);

class Pool {
  constructor(seed) {
    this.random = seededRandom(seed);
    this.events = [];
  }

  between(low, high) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  submit(id, at, Owner, JobBatchName) {
    const submitted = submit(id, at);
    this.events.push(submitted, jobAd(submitted, { Owner, JobBatchName }));
  }

  /** Starts a run after a wait, and returns how it would end if nothing went wrong. */
  start(id, after, work, place = this.healthyMachine()) {
    const at = after + this.between(20, 900);
    const seconds = this.between(...work.seconds);
    const memoryMb = this.between(...work.memoryMb);
    this.events.push(execute(id, at, place), imageSize(id, at + 5, memoryMb * 1200, { memoryMb }));
    const used = (share = 1) => ({
      cpuSeconds: Math.floor(seconds * share * 0.93),
      cpus: 0.93,
      memoryMb,
      requestedMb: work.requestedMb,
      inFull: true,
    });
    return { ...place, seconds, used, end: (share = 1) => at + Math.max(6, Math.floor(seconds * share)) };
  }

  healthyMachine() {
    const healthy = MACHINES.filter(({ machine }) => machine !== BLACK_HOLE);
    return healthy[this.between(0, healthy.length - 1)];
  }

  /** Runs a job until it is not evicted. */
  finish(id, after, work) {
    const run = this.start(id, after, work);
    if (this.random() < run.evictions) {
      this.events.push(evict(id, run.end(0.6), run.used(0.6)));
      this.finish(id, run.end(0.6), work);
    } else {
      this.events.push(terminate(id, run.end(), { ...run.used(), exitCode: this.random() < 0.03 ? 1 : 0 }));
    }
  }

  text() {
    return logText(
      this.events.filter(({ at }) => at <= END).sort((a, b) => a.at - b.at),
      { dates: "utc" },
    );
  }
}

/** Evictions, a machine that fails all it gets within seconds, and holds for memory and for a missing file. */
function analysis() {
  const pool = new Pool(1);
  const work = { seconds: [2400, 7200], memoryMb: [1300, 1900], requestedMb: 2048 };
  for (let job = 0; job < 140; job++) {
    const batch = Math.floor(job / 20);
    const id = `${4101 + batch}.${job % 20}`;
    const at = START + batch * 4800;
    pool.submit(id, at, "alice", "dimuon-skim");
    if (job % 9 === 4) {
      const run = pool.start(
        id,
        at,
        { ...work, seconds: [8, 25], memoryMb: [3, 6] },
        MACHINES.find(({ machine }) => machine === BLACK_HOLE),
      );
      pool.events.push(terminate(id, run.end(), { ...run.used(), exitCode: 127 }));
    } else if (job % 22 === 7) {
      const run = pool.start(id, at, { ...work, memoryMb: [2060, 2300] });
      const reason = `Error from slot1_1@${run.machine}: Job has gone over cgroup memory limit of 2048 megabytes.`;
      pool.events.push(
        evict(id, run.end(0.4), run.used(0.4)),
        hold(id, run.end(0.4), { reason, code: 34, subcode: 102 }),
      );
      if (job > 10) continue;
      pool.events.push(release(id, run.end()));
      pool.finish(id, run.end(), { ...work, memoryMb: [2300, 2400], requestedMb: 3072 });
    } else if (job >= 77 && job < 80) {
      const reason = `Transfer input files failure at access point submit: reading from file /data/alice/run${job}.root: (errno 2) No such file or directory`;
      pool.events.push(hold(id, at + 300, { reason, code: 13, subcode: 2 }));
    } else if (job % 50 === 49) {
      pool.events.push(remove(id, pool.start(id, at, work).end(0.3)));
    } else {
      pool.finish(id, at, work);
    }
  }
  return pool.text();
}

/** Asks for 16 GB and uses about one. */
function simulation() {
  const pool = new Pool(2);
  for (let proc = 0; proc < 30; proc++) {
    pool.submit(`4120.${proc}`, START + 1800, "bob", "detector-sim");
    pool.finish(`4120.${proc}`, START + 1800, { seconds: [5400, 10_800], memoryMb: [800, 1150], requestedMb: 16_384 });
  }
  return pool.text();
}

/** Crashes wherever it runs, and is retried without end. */
function templateFit() {
  const pool = new Pool(3);
  let at = END - 4 * 3600;
  pool.submit("4131.0", at, "carol", "template-fit");
  while (at < END) {
    const run = pool.start("4131.0", at, { seconds: [90, 150], memoryMb: [600, 700], requestedMb: 1024 });
    at = run.end();
    pool.events.push(evict("4131.0", at, { ...run.used(), signal: 11 }));
  }
  return pool.text();
}

/** GPU jobs that wrote no event log, as the schedd's history has them. */
function history() {
  const ads = [0, 1, 2, 3].map((proc) => {
    const seconds = 7200 + 600 * proc;
    const start = START + 900 + 300 * proc;
    return completedAd(`4110.${proc}`, {
      ...{ Owner: "dana", AcctGroup: "group_ml", ProjectName: "JetTagging", JobBatchName: "train-tagger" },
      ...{ Arguments: `--fold ${proc}`, Environment: "", QDate: START + 600, JobStartDate: start },
      ...{ CompletionDate: start + seconds, LastRemoteWallClockTime: seconds, RequestCpus: 4, RequestGPUs: 1 },
      ...{
        MachineAttrGLIDEIN_Site0: "Campus",
        RemoteHost: undefined,
        LastRemoteHost: "slot1_1@gpu01.campus.example.org",
      },
    });
  });
  return adsText(ads);
}

export function exampleLogs() {
  return { "analysis.log": analysis(), "simulation.log": simulation(), "fit.log": templateFit(), history: history() };
}
