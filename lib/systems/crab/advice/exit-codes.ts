import { compareText, naturalKey } from "../../../core/entity.ts";

/** What an exit code usually points to. After `transient`, the same job may well succeed. */
export type CodeCause = "memory" | "runtime" | "site" | "transient" | "crash" | "code" | "storage";

/** `advice` holds whatever the next step is. `toResubmit` takes its place where resubmitting is that step. */
const GROUPS: readonly [codes: string, meaning: string, cause: CodeCause, advice: string, toResubmit?: string][] = [
  [
    "50660 8004 8030 8031",
    "out of memory",
    "memory",
    "Look for a leak, or give a new task more cores: CRAB allows 2500 MB for each.",
    "Resubmit with a higher --maxmemory (at most 5000 MB, or 2500 MB for each core), or look for a leak.",
  ],
  [
    "50664 8032",
    "ran past the time limit",
    "runtime",
    "Make the jobs shorter in a new task.",
    "Resubmit with a higher --maxjobruntime, or make the jobs shorter in a new task.",
  ],
  ["50662", "used too much scratch disk", "code", "Have each job write less, with finer splitting in a new task."],
  [
    "50665",
    "never got a slot",
    "transient",
    "Allow more sites, or request less.",
    "Resubmit with more sites allowed, or with smaller requests.",
  ],
  [
    "8020 8028 84 85 92",
    "could not open an input file",
    "site",
    "Mostly the site's fault. Check that the data is on disk.",
    "Mostly the site's fault. Check that the data is on disk, and resubmit.",
  ],
  [
    "8021",
    "could not read an input file",
    "site",
    "A file that fails each time should be reported as corrupt.",
    "Resubmit. A file that fails again should be reported as corrupt.",
  ],
  [
    "8001 8002 8003 8022 65",
    "exception in the code, the framework or ROOT",
    "code",
    "See the message with --verboseErrors, reproduce it locally, and put the fix in a new task.",
  ],
  ["8006", "a data product is not in the input", "code", "Correct the input tag or the dataset in a new task."],
  [
    "7000 7001 7002 8009 8019",
    "bad configuration, or a file it names is missing",
    "code",
    "Correct the configuration, or send the file along, in a new task.",
  ],
  [
    "11 134 139 50115",
    "crashed, or left no job report",
    "crash",
    "Reproduce it locally, and put the fix in a new task.",
    "Reproduce it locally. Resubmit only if it is rare.",
  ],
  ["137 143 50666 50669", "stopped from outside", "site", "The job itself was not at fault.", "Resubmit."],
  [
    "10031 10032 10034 10040 50513",
    "could not set up the software",
    "site",
    "If every job fails, check the release and the architecture.",
    "Resubmit to other sites. If every job fails, check the release and the architecture.",
  ],
  ["60302", "a declared output file was not written", "code", "Correct the output file names in a new task."],
  [
    "60307 60311 60317 60321 60324 60403",
    "could not copy its output to storage",
    "site",
    "Test the destination with crab checkwrite.",
    "Test the destination with crab checkwrite, then resubmit.",
  ],
  ["60322", "may not write at the destination", "storage", "Ask the destination site for write access."],
  ["60323", "the quota at the destination is full", "storage", "Free some space there."],
  [
    "90000",
    "ran, but its output was not transferred or registered",
    "transient",
    "Check the destination and your quota there.",
    "Check the destination and your quota there, then resubmit.",
  ],
  [
    "-1 80000 80001 Unknown",
    "no usable exit code, as when a job is killed",
    "transient",
    "Look at the dashboard.",
    "Look at the dashboard. Resubmit once.",
  ],
];

const BY_CODE = new Map(
  GROUPS.flatMap(([codes, meaning, cause, advice, toResubmit = advice]) =>
    codes.split(" ").map((code) => [code, { meaning, cause, advice, toResubmit }] as const),
  ),
);

const SEE_MESSAGE = "See the message with --verboseErrors.";
const UNCOMMON = {
  meaning: "an uncommon exit code",
  cause: "crash",
  advice: SEE_MESSAGE,
  toResubmit: SEE_MESSAGE,
} as const;

export function aboutCode(code: string): { meaning: string; cause: CodeCause; advice: string; toResubmit: string } {
  return BY_CODE.get(code) ?? UNCOMMON;
}

export interface ExitCodeCount {
  code: string;
  jobs: number;
  meaning: string;
  advice: string;
}

/** The most frequent first. */
export function rankExitCodes(counts: Iterable<[code: string, jobs: number]>): ExitCodeCount[] {
  return Array.from(counts, ([code, jobs]) => {
    const { meaning, toResubmit } = aboutCode(code);
    return { code, jobs, meaning, advice: toResubmit };
  }).sort((a, b) => b.jobs - a.jobs || compareText(naturalKey(a.code), naturalKey(b.code)));
}
