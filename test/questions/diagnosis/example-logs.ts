/** What examples/grid holds: the troubles that the other examples do not show. write-examples.ts writes it. */
import { T0 } from "../../support/condor-log.ts";
import { logged, statusText } from "../../support/crab.ts";
import { accounting, cluster, FAILS_FAST, HOUR, log, pbsJob } from "./support.ts";

const START = Date.UTC(2026, 11, 23, 6) / 1000;
const SITES = ["Quayside", "Summit", "Valley", "Meadow"];

/** Four sites take turns. In the second half Summit begins to fail jobs late, and Valley to evict them. */
function survey(number) {
  const at = START + number * 3 * HOUR;
  return cluster(7001 + number, 24, (proc) => {
    const site = SITES[proc % 4];
    const isLate = number >= 4 && proc > 3;
    return {
      at,
      user: "dana",
      name: "sky-survey",
      site,
      machine: `node${1 + (Math.floor(proc / 4) % 3)}.${site.toLowerCase()}.example.org`,
      seconds: 3000 + ((proc * 431 + number * 977) % 2400),
      ...(isLate && site === "Summit" && { exitCode: 2 }),
      ...(isLate && site === "Valley" && { evicted: true }),
    };
  });
}

function condorLog() {
  const at = START + 26 * HOUR;
  const place = (site, proc) => ({ site, machine: `node${1 + (proc % 4)}.${site.toLowerCase()}.example.org` });
  return log(
    ...Array.from({ length: 8 }, (_, number) => survey(number)),
    cluster(7020, 32, (proc) => ({
      at,
      user: "dana",
      name: "calibrate",
      ...(proc < 14 ? { ...place("Quarry", proc), ...FAILS_FAST } : place("Quayside", proc)),
    })),
    cluster(7021, 12, (proc) => ({
      at,
      user: "erin",
      name: "unfold",
      ...place(SITES[proc % 4], proc),
      exitCode: 127,
      seconds: 4,
    })),
    cluster(7022, 6, (proc) => ({
      at,
      user: "erin",
      name: "train",
      ...place("Meadow", proc),
      requestedMb: 4096,
      ...(proc < 3 ? { memoryMb: 4300, signal: 9, seconds: 5400 } : { memoryMb: 3900, seconds: 7200 }),
    })),
  );
}

function pbsLog() {
  const at = Date.UTC(2026, 11, 24, 1) / 1000 - T0;
  const job = (id, values) => pbsJob(`${id}.grid`, { at: at + (id - 900) * 60, node: `c${id % 4}`, ...values });
  const quick = { user: "finn", jobname: "extract", "Resource_List.walltime": "48:00:00" };
  const slow = { user: "gus", jobname: "relax", "Resource_List.walltime": "04:00:00" };
  return accounting([
    ...[900, 901, 902, 903].map((id) => job(id, { ...quick, wall: 1500 + (id % 4) * 200 })),
    ...[904, 905].map((id) => job(id, { ...slow, wall: 14_430, exit: -29 })),
    job(906, { ...slow, wall: 13_100 }),
  ]);
}

function crabLog() {
  const below = [
    "",
    "Summary of run jobs:",
    " * Memory: 1510MB min, 1930MB max, 1720MB ave",
    " * Runtime: 5:02:11 min, 9:40:03 max, 7:15:30 ave",
    " * CPU eff: 71% min, 95% max, 88% ave",
    " * Waste: 212:40:00 (33% of total)",
  ];
  const task = "261221_143000:dana_crab_dimuon";
  return logged(START + 20 * HOUR, statusText({ task, scheduler: "COMPLETED", jobs: { finished: 60 }, below }));
}

export const exampleLogs = () => ({
  "survey.log": condorLog(),
  "accounting/20261224": pbsLog(),
  "crab_dimuon/crab.log": crabLog(),
});
