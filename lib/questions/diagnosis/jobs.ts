import type { Scope, Window } from "../../core/dataset.ts";
import { ENDED_HOLDS, FAST_FAILURES, HOLDS, RESTARTS, WORKLOADS } from "../../core/evidence/aggregates.ts";
import type { Examined } from "../../core/finding.ts";
import { STATE_COUNTS } from "../../core/item-aggregates.ts";
import { JOB_STATES, type JobState } from "../../core/job.ts";
import { RUNS_BY_MACHINE, RUNS_BY_SITE } from "../../core/job-aggregates.ts";
import type { JobType } from "../../core/job-type.ts";
import { type Aggregate, type DimensionOf, PERIOD_SECONDS, periodStart } from "../../core/totals.ts";
import { recentDays, type Span, spanOf } from "../../core/window.ts";
import { DAY } from "../../util/time.ts";
import { findBlackHoles } from "./black-holes.ts";
import { findHolds } from "./holds.ts";
import { machinesOf } from "./pool.ts";
import { findFailingJobs, findPoorRequests } from "./requests.ts";
import { findRestartLoops } from "./restarts.ts";
import { findSilentLogs } from "./silence.ts";
import { findSiteJumps } from "./site-jumps.ts";

/** A site's past reaches this far back from the start of the window. */
const PAST_DAYS = 21;
/** The end of the window is read by the hour, so that trouble shows on the day that it happens. */
const HOURLY_DAYS = 2;

/** Reads each host by itself, as ids mean nothing across hosts. Reads that start together share one pass offline. */
function readerOf({ dataset, hosts }: Scope, system: string) {
  return async <A extends Aggregate>(aggregate: A, window?: Window, step?: "hour" | "day") => {
    const by: (DimensionOf<A> | "host")[] = ["host", ...aggregate.dimensions];
    const rows = await dataset.totals(aggregate, { hosts, window, where: { system } as object, by, step });
    return rows.map((row) => ({ ...row, step: row.start }));
  };
}

async function examineRuns(scope: Scope, type: JobType, span: Span) {
  const { system } = type;
  const read = readerOf(scope, system);
  const hourlyFrom = Math.max(span.from, span.to - HOURLY_DAYS * DAY);
  const steps = async <A extends Aggregate>(aggregate: A, from: number) => {
    const days = read(aggregate, { from, to: hourlyFrom }, "day");
    return (await Promise.all([days, read(aggregate, { from: hourlyFrom, to: span.to }, "hour")])).flat();
  };
  const [workloads, restarts, failureHours, machines, sites] = await Promise.all([
    steps(WORKLOADS, span.from),
    read(RESTARTS, span),
    read(FAST_FAILURES, span, "hour"),
    steps(RUNS_BY_MACHINE, span.from),
    steps(RUNS_BY_SITE, span.from - PAST_DAYS * DAY),
  ]);
  const fastFailures = failureHours.map((row) =>
    row.step < hourlyFrom ? { ...row, step: periodStart("day", row.step) } : row,
  );
  const { findings, blamed } = await findBlackHoles(
    scope.dataset,
    type,
    machinesOf({ workloads, fastFailures, machines }),
  );
  findings.push(
    ...findSiteJumps(system, { steps: sites, from: span.from, machines, blamed }),
    ...findFailingJobs(type, workloads, blamed),
    ...findPoorRequests(type, workloads),
    ...findRestartLoops(type, restarts),
  );
  return findings;
}

/** The end of the last hour in which a run of this host ended; 0 if none has. */
async function lastRunEnd(scope: Scope, host: string, system: string): Promise<number> {
  const selection = { hosts: [host], where: { system } };
  const day = (await recentDays(scope.dataset, RUNS_BY_SITE, selection, scope)).findLast((day) => day <= scope.now);
  if (day === undefined) return 0;
  const hours = await scope.dataset.totals(RUNS_BY_SITE, {
    ...selection,
    window: { from: day, to: day + DAY },
    step: "hour",
  });
  return (hours.at(-1)?.start ?? day) + PERIOD_SECONDS.hour;
}

/** The findings about jobs, for each of the systems that has any jobs. */
export async function examineJobs(scope: Scope, asked: readonly JobType[]): Promise<Examined[]> {
  const { dataset, hosts, now } = scope;
  const [counts, holdRows] = await Promise.all([
    dataset.totals(STATE_COUNTS, { hosts, by: ["host", "type", "state"] }),
    Promise.all(asked.map(({ system }) => readerOf(scope, system)(HOLDS))),
  ]);
  const hostsWith = (system: string, states: readonly JobState[]) =>
    hosts.filter((host) =>
      counts.some((row) => row.host === host && row.type === system && states.includes(row.state as JobState)),
    );
  const types = asked.filter(({ system }) => hostsWith(system, JOB_STATES).length > 0);

  const examine = async (type: JobType): Promise<Examined> => {
    const { system } = type;
    const holds = holdRows[asked.indexOf(type)] ?? [];
    const daysWith = (aggregate: typeof RUNS_BY_SITE | typeof ENDED_HOLDS) =>
      recentDays(dataset, aggregate, { hosts, where: { system } }, scope);
    const runDays = await daysWith(RUNS_BY_SITE);
    const holdDays = holds.map(({ heldDay }) => Number(heldDay) * DAY);
    const span =
      spanOf(scope, runDays, now) ??
      spanOf(scope, [...holdDays, ...(await daysWith(ENDED_HOLDS))], now) ??
      (spanOf(scope, [now], now) as Span);
    const ofSystem = { ...scope, hosts: hostsWith(system, JOB_STATES) };
    const [findings, ended] = await Promise.all([
      examineRuns(ofSystem, type, span),
      readerOf(ofSystem, system)(ENDED_HOLDS, { from: span.from, to: scope.to }),
    ]);
    const heldUntil = holdDays.reduce((latest, day) => Math.max(latest, day + DAY), span.to);
    findings.push(...findHolds(type, { current: holds, ended }, span.from, scope.to ?? heldUntil, now));
    for (const host of hostsWith(system, ["Running"])) {
      // A window that was cut short by `to` does not show when the logs ended.
      const quietFrom = scope.to === undefined ? await lastRunEnd(scope, host, system) : now;
      findings.push(...(await findSilentLogs(dataset, { host, type, now, from: span.from, quietFrom })));
    }
    return { system, ...span, findings };
  };
  return Promise.all(types.map(examine));
}
