import { diagnose } from "../../../lib/questions/diagnosis/diagnose.ts";
import { MODIFIED, read } from "../../support/read.ts";
import { faultyPool } from "./faulty-pool.ts";

/** Diagnoses the pools of `count` seeds from their log text, and compares that with what was planted. */
export async function trial(firstSeed: number, count: number, options = {}) {
  const result = {
    pools: count,
    withBug: 0,
    holes: 0,
    missed: [],
    wronged: [],
    badSites: 0,
    badSitesNamed: 0,
    sitesWronged: [],
  };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const { files, machines, bugs, layout } = faultyPool(seed, options);
    const { dataset, host } = await read(files);
    const { findings } = await diagnose(dataset, [host], MODIFIED);
    const subjects = (kind) => findings.filter((finding) => finding.kind === kind).map(({ subject }) => subject);
    const about = ({ name, site, hole, fastFailures, victims }) => ({
      seed,
      name,
      fastFailures,
      victims: victims.size,
      hole,
      site,
      bugs,
      layout,
      isSiteNamed: subjects("black-hole-site").includes(site.name),
      machines: machines.length,
    });
    const isBlamed = ({ name }) => subjects("black-hole").includes(name);
    const holes = machines.filter(({ hole, fastFailures }) => hole && fastFailures >= 10);
    const healthy = machines.find((machine) => !machine.hole && isBlamed(machine));
    result.withBug += Number(bugs.length > 0);
    result.holes += holes.length;
    result.missed.push(...holes.filter((machine) => !isBlamed(machine)).map(about));
    if (healthy) result.wronged.push(about(healthy));
    for (const site of new Set(machines.map((machine) => machine.site))) {
      const isNamed = subjects("black-hole-site").includes(site.name);
      result.badSites += Number(site.kills > 0);
      result.badSitesNamed += Number(site.kills > 0 && isNamed);
      if (isNamed && site.kills === 0 && !machines.some((machine) => machine.site === site && machine.hole))
        result.sitesWronged.push(seed);
    }
  }
  return result;
}
