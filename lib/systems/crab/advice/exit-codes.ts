import { compareText, naturalKey } from "../../../core/entity.ts";

interface ExitCodeAdvice {
  meaning: string;
  advice: string;
}

/** What the next command must take into account: a limit to raise, or a fault that the same job would meet again. */
export type Remedy = "memory" | "runtime" | "new-task";

const GROUPS: readonly [codes: string, meaning: string, advice: string, remedy?: Remedy][] = [
  [
    "50660 8004 8030 8031",
    "out of memory",
    "Resubmit with a higher --maxmemory (5000 MB at most for one core), or look for a leak.",
    "memory",
  ],
  [
    "50664 8032",
    "ran past the time limit",
    "Resubmit with a higher --maxjobruntime, or make the jobs shorter in a new task.",
    "runtime",
  ],
  ["50662", "used too much scratch disk", "Have each job write less, with finer splitting in a new task.", "new-task"],
  ["50665", "never got a slot", "Resubmit with more sites allowed, or with smaller requests."],
  [
    "8020 8028 84 85 92",
    "could not open an input file",
    "Mostly the site's fault. Check that the data is on disk and resubmit, with --siteblacklist if one site stands out.",
  ],
  ["8021", "could not read an input file", "Resubmit. A file that fails again should be reported as corrupt."],
  [
    "8001 8002 8003 8022 65",
    "exception in the code, the framework or ROOT",
    "See the message with --verboseErrors, reproduce it locally, and put the fix in a new task.",
    "new-task",
  ],
  ["8006", "a data product is not in the input", "Correct the input tag or the dataset in a new task.", "new-task"],
  [
    "7000 7001 7002 8009 8019",
    "bad configuration, or a file it names is missing",
    "Correct the configuration, or send the file along, in a new task.",
    "new-task",
  ],
  ["11 134 139 50115", "crashed, or left no job report", "Reproduce it locally. Resubmit only if it is rare."],
  ["137 143 50666 50669", "stopped from outside", "Resubmit."],
  [
    "10031 10032 10034 10040 50513",
    "could not set up the software",
    "Resubmit to other sites. If every job fails, check the release and the architecture.",
  ],
  ["60302", "a declared output file was not written", "Correct the output file names in a new task.", "new-task"],
  [
    "60307 60311 60317 60321 60324 60403",
    "could not copy its output to storage",
    "Test the destination with crab checkwrite, then resubmit.",
  ],
  ["60322", "may not write at the destination", "Ask the destination site for write access, then resubmit."],
  ["60323", "the quota at the destination is full", "Free some space there, then resubmit."],
  [
    "90000",
    "ran, but its output was not transferred or registered",
    "Check the destination and your quota there, then resubmit.",
  ],
  ["-1 80000 80001 Unknown", "no usable exit code, as when a job is killed", "Look at the dashboard. Resubmit once."],
];

const BY_CODE = new Map(
  GROUPS.flatMap(([codes, meaning, advice, remedy]) =>
    codes.split(" ").map((code) => [code, { meaning, advice, remedy }] as const),
  ),
);

function adviceFor(code: string): ExitCodeAdvice {
  const { meaning = "an uncommon exit code", advice = "See the message with --verboseErrors." } =
    BY_CODE.get(code) ?? {};
  return { meaning, advice };
}

export function remedyFor(code: string): Remedy | undefined {
  return BY_CODE.get(code)?.remedy;
}

export interface ExitCodeCount extends ExitCodeAdvice {
  code: string;
  jobs: number;
}

/** The most frequent first. */
export function rankExitCodes(counts: Iterable<[code: string, jobs: number]>): ExitCodeCount[] {
  return Array.from(counts, ([code, jobs]) => ({ code, jobs, ...adviceFor(code) })).sort(
    (a, b) => b.jobs - a.jobs || compareText(naturalKey(a.code), naturalKey(b.code)),
  );
}
