// npm run bench -- cost. COST_CASES=4,5 runs those rows alone.
import { appendFileSync, existsSync, mkdtempSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SCRATCH } from "./support/logs.ts";
import { Meter, type Use } from "./support/meter.ts";
import { whole } from "./support/results.ts";
import { startService } from "./support/service.ts";
import { meteredSync } from "./support/sync.ts";

/** US dollars in us-west-2, before free tiers. */
const PRICES = {
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  /** A listing costs the same. */
  s3Write: 5e-6,
  s3Read: 0.4e-6,
  sqsRequest: 0.4e-6,
  invocation: 0.2e-6,
  tableGbMonth: 0.25,
  recoveryGbMonth: 0.2,
  bucketGbMonth: 0.023,
};
/** A month of nine alarms, two metrics, and two queues that Lambda polls five times every 20 seconds. */
const FLOOR = 9 * 0.1 + 2 * 0.3 + 2 * 5 * 3 * 43_200 * PRICES.sqsRequest;
const MINUTES_A_DAY = 1440;
const DAYS = 30;
const MACHINES = 1000;
/** A job is submitted, starts, reports its size and ends, each in a minute of its own, so in a sync of its own. */
const STEPS = 4;
const METERED_MINUTES = 2;
const START = 1_740_960_000;
/** Where 30 days of a million jobs, in clusters of 50, have brought the ids. */
const FIRST_CLUSTER = 600_000;
/** HTCondor's default for EVENT_LOG_MAX_SIZE. It keeps one rotated file. */
const ROTATION_BYTES = 1_000_000;
/** Sync opens a file again if it was younger than this, which few are in a real minute. */
const SETTLED_MS = 2100;

function eventOf(job: number, step: number, at: number): string {
  const head = (code: string) =>
    `${code} (${FIRST_CLUSTER + Math.floor(job / 50)}.${job % 50}.000) ${new Date(at * 1000).toISOString().slice(0, 19)}`;
  const machine = (job * 7919) % MACHINES;
  const events = [
    `${head("000")} Job submitted from host: <192.0.2.10:9618>`,
    `${head("001")} Job executing on host: <10.0.0.1:9618>\n\tSlotName: slot1@wn${machine}.example.org\n\tGLIDEIN_Site = "Site_${machine % 10}"`,
    `${head("006")} Image size of job updated: ${900_000 + job}\n\t${880 + (job % 200)}  -  MemoryUsage of job (MB)`,
    `${head("005")} Job terminated.\n\t(1) Normal termination (return value ${job % 15 === 0 ? 1 : 0})\n` +
      `\tPartitionable Resources :    Usage  Request Allocated\n\t   Memory (MB)          :      ${880 + (job % 99)}     2048      2048`,
  ];
  return `${events[step]}\n...\n`;
}

type Logging = "shared" | "packed" | "unpacked";

function logWriter(folder: string, logging: Logging) {
  const live = join(folder, "EventLog");
  let sequence = 0;
  return (job: number, text: string) => {
    if (logging !== "shared") return appendFileSync(join(folder, `job${job}.log`), text);
    if (existsSync(live) && statSync(live).size >= ROTATION_BYTES) renameSync(live, `${live}.old`);
    if (!existsSync(live)) {
      const header = `Global JobLog: ctime=${START + ++sequence} id=ap.${sequence} sequence=${sequence} size=0`;
      appendFileSync(live, `008 (-01.-01.-01) 2025-03-03 00:00:00 ${header}\n...\n`);
    }
    appendFileSync(live, text);
  };
}

/** What one minute takes once the flow of jobs is steady, every machine has been seen, and sync runs each minute. */
async function oneMinute(jobsAMinute: number, logging: Logging) {
  const service = await startService();
  const meter = new Meter(service.runtime.services);
  const earlier = Array.from({ length: MACHINES }, (_, job) =>
    [0, 1, 3].map((step) => eventOf(job, step, START + step * 60)),
  );
  await service.upload("pool/earlier.log", earlier.flat().join(""));
  await service.catchUp();

  const folder = mkdtempSync(join(SCRATCH, "cost-"));
  const write = logWriter(folder, logging);
  const sync = meteredSync(service.runtime.connection, folder, "pool", logging === "packed");
  const minute = async (now: number) => {
    for (let step = 0; step < STEPS && step <= now; step++) {
      for (let job = (now - step) * jobsAMinute; job < (now - step + 1) * jobsAMinute; job++)
        write(job, eventOf(MACHINES + job, step, START + 600 + now * 60 + (job % 60)));
    }
    await sleep(SETTLED_MS);
    await sync.pass();
    await service.catchUp();
  };
  const totals = () => ({ ...sync.totals(), tableBytes: meter.storedBytes });
  for (let now = 0; now < STEPS - 1; now++) await minute(now);
  const warm = totals();
  const use = await meter.during(async () => {
    for (let now = STEPS - 1; now < STEPS - 1 + METERED_MINUTES; now++) await minute(now);
  });
  const added = Object.entries(totals()).map(([name, sum]) => [name, sum - warm[name as keyof typeof warm]] as const);
  sync.close();
  await service.stop();
  const perMinute = [...Object.entries(use), ...added].map(([name, amount]) => [name, amount / METERED_MINUTES]);
  return Object.fromEntries(perMinute) as Use & typeof warm;
}

/** Dollars a month at the rate of day 30, by when the tables and the bucket hold 30 days of such minutes. */
function billOf(use: Awaited<ReturnType<typeof oneMinute>>) {
  const monthly = (aMinute: number) => aMinute * MINUTES_A_DAY * DAYS;
  // Sync lists every object once a day and the sweep once an hour. The sweep reads a new object's cursor twice at most,
  // and every cursor once a month.
  const listings = Math.ceil((monthly(use.objects) + 1) / 1000) * (1 + 24) * DAYS;
  const sweepReads = monthly(2 * use.uploads + use.objects);
  return {
    "Table writes": monthly(use.writeUnits) * PRICES.writeUnit,
    "Table reads": (monthly(use.readUnits) + sweepReads) * PRICES.readUnit,
    "Table storage and recovery": (monthly(use.tableBytes) / 1e9) * (PRICES.tableGbMonth + PRICES.recoveryGbMonth),
    S3:
      (monthly(use.uploads + use.lists + use.s3Lists) + listings) * PRICES.s3Write +
      monthly(use.heads + use.s3Gets) * PRICES.s3Read +
      (monthly(use.bucketBytes) / 1e9) * PRICES.bucketGbMonth,
    // An upload's message is sent, received and deleted, and at worst has an invocation to itself.
    "SQS and Lambda": monthly(
      (3 * use.uploads + use.sqsSends) * PRICES.sqsRequest + (use.uploads + 1) * PRICES.invocation,
    ),
    "Alarms and polling": FLOOR,
  };
}

const CASES: [name: string, jobsADay: number, logging: Logging][] = [
  ["Idle", 0, "shared"],
  ["10,000 jobs a day, shared log", 10_000, "shared"],
  ["10,000, a log each, `--pack`", 10_000, "packed"],
  ["10,000, a log each", 10_000, "unpacked"],
  ["A million a day, shared log", 1_000_000, "shared"],
  ["A million, a log each, `--pack`", 1_000_000, "packed"],
  ["A million, a log each", 1_000_000, "unpacked"],
];

export async function cost(): Promise<void> {
  const chosen = CASES.filter((_, at) => process.env.COST_CASES?.split(",").includes(String(at)) ?? true);
  const row = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
  const dollars = (sum: number) => `$${sum < 100 ? sum.toFixed(2) : whole(sum)}`;
  for (const [at, [name, jobsADay, logging]] of chosen.entries()) {
    const jobsAMinute = Math.round(jobsADay / MINUTES_A_DAY);
    const use = await oneMinute(jobsAMinute, logging);
    const bill = billOf(use);
    const month = Object.values(bill).reduce((sum, part) => sum + part);
    const millions = (jobsAMinute * MINUTES_A_DAY * DAYS) / 1e6;
    const ifJobs = (text: string) => (jobsAMinute > 0 ? text : "");
    const cells = {
      Load: name,
      ...Object.fromEntries(Object.entries(bill).map(([part, sum]) => [part, dollars(sum)])),
      "A month": dollars(month),
      "A million jobs": ifJobs(dollars(month / millions)),
      "Write units a job": ifJobs((use.writeUnits / jobsAMinute).toFixed(1)),
      "Table bytes a job": ifJobs(whole(use.tableBytes / jobsAMinute)),
    };
    if (at === 0) console.log();
    if (at === 0) for (const line of [Object.keys(cells), Object.keys(cells).map(() => "---")]) row(line);
    row(Object.values(cells));
  }
}
