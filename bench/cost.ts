import { inParallel } from "../lib/util/concurrency.ts";
import { Meter, type Use } from "./support/meter.ts";
import { whole } from "./support/results.ts";
import { startService } from "./support/service.ts";

/** US dollars in us-west-2, before free tiers. */
const PRICES = {
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  s3Write: 5e-6,
  s3Read: 0.4e-6,
  sqsRequest: 0.4e-6,
  invocation: 0.2e-6,
  tableGbMonth: 0.25,
};
const MINUTES_A_DAY = 1440;
const DAYS_A_MONTH = 30;
const MACHINES = 1000;
/** A job is submitted, starts, reports its size and ends, each in a minute of its own, so in a sync of its own. */
const STEPS = 4;
const METERED_MINUTES = 2;
const START = 1_740_960_000;

function eventOf(job: number, step: number, at: number): string {
  const head = (code: string) =>
    `${code} (${100 + Math.floor(job / 50)}.${job % 50}.000) ${new Date(at * 1000).toISOString().slice(0, 19)}`;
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

/** What one minute takes once the flow of jobs is steady, every machine has been seen, and logs are synced each minute. */
async function oneMinute(jobsAMinute: number, logOf: (job: number) => string) {
  const service = await startService();
  const meter = new Meter(service.runtime.services);
  const earlier = Array.from({ length: MACHINES }, (_, job) =>
    [0, 1, 3].map((step) => eventOf(1e6 + job, step, START + step * 60)),
  );
  await service.upload("pool/earlier.log", earlier.flat().join(""));
  await service.catchUp();

  const logs = new Map<string, string>();
  let uploads = 0;
  const minute = async (now: number) => {
    const changed = new Set<string>();
    for (let step = 0; step < STEPS && step <= now; step++) {
      for (let job = (now - step) * jobsAMinute; job < (now - step + 1) * jobsAMinute; job++) {
        logs.set(logOf(job), (logs.get(logOf(job)) ?? "") + eventOf(job, step, START + 600 + now * 60 + (job % 60)));
        changed.add(logOf(job));
      }
    }
    uploads = changed.size;
    await inParallel([...changed], (path) => service.upload(`pool/${path}`, logs.get(path) ?? ""), 8);
    await service.catchUp();
  };
  for (let now = 0; now < STEPS - 1; now++) await minute(now);
  const storedWarm = meter.storedBytes;
  const use = await meter.during(async () => {
    for (let now = STEPS - 1; now < STEPS - 1 + METERED_MINUTES; now++) await minute(now);
  });
  const storedBytes = (meter.storedBytes - storedWarm) / METERED_MINUTES;
  await service.stop();
  const perMinute = Object.fromEntries(
    Object.entries(use).map(([name, amount]) => [name, amount / METERED_MINUTES]),
  ) as Use;
  return { ...perMinute, uploads, storedBytes };
}

const CASES: [name: string, jobsADay: number, logOf: (job: number) => string][] = [
  ["Idle", 0, () => ""],
  ["10,000 jobs a day, one shared log", 10_000, () => "EventLog"],
  ["10,000 jobs a day, a log each", 10_000, (job) => `job${job}.log`],
  ["A million a day, one shared log", 1_000_000, () => "EventLog"],
  ["A million a day, a log each", 1_000_000, (job) => `job${job}.log`],
];

export async function cost(): Promise<void> {
  console.log(
    "\n| Load | Write units a day | Read units a day | Uploads a day | DynamoDB | S3 | SQS and Lambda | Requests a month | Table storage added each month |",
  );
  console.log(`|${" --- |".repeat(9)}`);
  for (const [name, jobsADay, logOf] of CASES) {
    const use = await oneMinute(Math.round(jobsADay / MINUTES_A_DAY), logOf);
    const monthly = (aMinute: number) => aMinute * MINUTES_A_DAY * DAYS_A_MONTH;
    const dynamo = monthly(use.writeUnits * PRICES.writeUnit + use.readUnits * PRICES.readUnit);
    const s3 = monthly((use.uploads + use.s3Lists) * PRICES.s3Write + use.s3Gets * PRICES.s3Read);
    // An upload's message is sent, received and deleted, and at worst has an invocation to itself.
    const plumbing = monthly(
      (3 * use.uploads + use.sqsSends) * PRICES.sqsRequest + (use.uploads + 1) * PRICES.invocation,
    );
    const storage = (monthly(use.storedBytes) / 1e9) * PRICES.tableGbMonth;
    const daily = [use.writeUnits, use.readUnits, use.uploads].map((aMinute) => whole(aMinute * MINUTES_A_DAY));
    const dollars = [dynamo, s3, plumbing, dynamo + s3 + plumbing, storage].map(
      (sum) => `$${sum < 100 ? sum.toFixed(2) : whole(sum)}`,
    );
    console.log(`| ${[name, ...daily, ...dollars].join(" | ")} |`);
  }
}
