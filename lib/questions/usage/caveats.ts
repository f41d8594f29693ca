import type { Caveat } from "../../core/caveat.ts";
import type { Dataset, Window } from "../../core/dataset.ts";
import { firstRows } from "../../core/paging.ts";
import { groupBy, sumOf } from "../../core/rows.ts";
import { periodStart, type TotalsRow } from "../../core/totals.ts";
import { RUNS_WITHOUT_GPU_FACTS, type USAGE } from "../../core/usage-aggregates.ts";
import { JOB_TYPES } from "../../systems/index.ts";
import { DAY } from "../../util/time.ts";
import { count } from "../../util/wording.ts";

type Row = TotalsRow<typeof USAGE, "host" | "system">;

const isoDate = (time: number) => new Date(time * 1000).toISOString().slice(0, 10);
const coreHoursOf = (rows: readonly Row[]) => (sumOf(rows, ({ sums }) => sums.coreSeconds) / 3600).toFixed(2);

function byHost<T extends { host: string }>(kind: string, rows: readonly T[], word: (rows: T[]) => string): Caveat[] {
  return groupBy(rows, ({ host }) => host).map((own) => ({ kind, host: own[0].host, message: word(own) }));
}

export function otherSystems(shown: string, leftOut: readonly Row[]): Caveat[] {
  return byHost("other-systems", leftOut, (rows) => {
    const names = [...new Set(rows.map(({ system }) => system))].join(" and ");
    return `This is ${shown} alone, and leaves out ${coreHoursOf(rows)} core-hours of ${names}. Ask with --system all.`;
  });
}

export function noUsers(unnamed: readonly Row[]): Caveat[] {
  return byHost(
    "no-users",
    unnamed,
    (rows) =>
      `The logs name no user for ${coreHoursOf(rows)} core-hours, nor as a rule a group or an account. ` +
      "Add the batch system's own record of those jobs, such as its history or accounting files.",
  );
}

export async function unknownGpus(
  dataset: Dataset,
  hosts: readonly string[],
  { from, to }: Window,
  systems: readonly string[],
): Promise<Caveat[]> {
  const window = { from: from && periodStart("day", from), to: to && periodStart("day", to - 1) + DAY };
  const days = await dataset.totals(RUNS_WITHOUT_GPU_FACTS, { hosts, window, by: ["host", "system"], step: "day" });
  return byHost(
    "gpus-unknown",
    days.filter(({ system }) => systems.includes(system)),
    (rows) =>
      `GPU-hours are too low if GPUs were used from ${isoDate(rows[0]?.start ?? 0)} to ${isoDate(rows.at(-1)?.start ?? 0)}: ` +
      `an earlier release read ${count(
        sumOf(rows, ({ sums }) => sums.runs),
        "run",
      )} of those days, and kept no GPUs. ` +
      "Run jobtrail usage on the files themselves, or jobtrail host rebuild if the bucket still has them all.",
  );
}

/** A prorated window grows when these end. */
export async function runningJobs(
  dataset: Dataset,
  running: readonly { host: string; type: string }[],
  to: number,
): Promise<Caveat[]> {
  const caveats: Caveat[] = [];
  for (const { host, type: name } of running) {
    const type = JOB_TYPES.find((each) => each.name === name);
    const { rows, complete } = type ? await firstRows(dataset, type, host, "Running") : { rows: [], complete: true };
    const jobs = rows.filter(({ since }) => since < to).length;
    const message = `Still running, and so not counted yet: ${complete ? "" : "at least "}${count(jobs, `${name} job`)} that started before the end of the window. Ask again once they have ended.`;
    if (jobs > 0) caveats.push({ kind: "running-jobs", host, message });
  }
  return caveats;
}
