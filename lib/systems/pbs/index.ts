import { compareText, naturalKey } from "../../core/entity.ts";
import type { Reading, System } from "../../core/system.ts";
import { missingDayCaveats } from "./caveats.ts";
import { accountingDays } from "./model/days.ts";
import { pbsJobs } from "./model/job-type.ts";
import { coveredSpan } from "./model/missing-days.ts";
import { nodeTotals, pbsNodes, seenCapacity } from "./model/nodes.ts";
import { queueHours } from "./model/queue-hours.ts";
import { queueHistory } from "./model/queue-steps.ts";
import { unlistedJobs } from "./model/unlisted.ts";
import { accountingFormat } from "./parse/accounting.ts";
import { pbsnodesFormat } from "./parse/pbsnodes.ts";
import { qstatFormat } from "./parse/qstat.ts";
import { STATUS_COMMANDS } from "./status-commands.ts";

async function describe(reading: Reading) {
  const eventCounts = Object.entries(reading.recordCounts(accountingFormat)).sort(([a], [b]) => compareText(a, b));
  const jobs = Array.from(reading.items(pbsJobs), (job) => ({ key: naturalKey(job.id), job }));
  const { nodeCount, ...slots } = nodeTotals([...reading.items(pbsNodes)][0]?.nodes ?? []);
  return {
    events: eventCounts.reduce((sum, [, count]) => sum + count, 0),
    eventCounts: Object.fromEntries(eventCounts),
    jobs: Object.fromEntries(jobs.sort((a, b) => compareText(a.key, b.key)).map(({ job }) => [job.id, job])),
    nodes: nodeCount,
    ...slots,
  };
}

export const pbs: System = {
  name: "pbs",
  formats: [accountingFormat, qstatFormat, pbsnodesFormat],
  entities: [pbsJobs, queueHours, pbsNodes, accountingDays],
  caveats: missingDayCaveats,
  covered: coveredSpan,
  queueHistory,
  capacity: seenCapacity,
  joins: [unlistedJobs],
  statusCommands: STATUS_COMMANDS,
  describe,
};
