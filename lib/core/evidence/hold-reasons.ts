import type { JobRow } from "../job.ts";

const MAX_REASON_LENGTH = 240;
const OUT_OF_RESOURCES = 34;

/** Applied to one word at a time, less its punctuation. The first that matches names it. */
const VARIABLE_WORDS: readonly [RegExp, string][] = [
  [/^[a-z][a-z\d+]{1,15}:\/\//i, "<url>"],
  [/@|^slot[\d_]+$/, "<slot>"],
  [/^<?\d{1,3}(\.\d{1,3}){3}/, "<host>"],
  [/^\d[\d/]*$/, "N"],
  [/^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/, "N"],
  [/^[.~]{0,2}\/.|^[A-Z]:\\|\/[^/]{1,255}\//, "<path>"],
  [/^[\w-]{1,63}(\.[\w-]{1,63}){1,8}\.[a-z]{2,12}(:\d+)?$/i, "<host>"],
  [/^[\w/-]{1,255}\.[a-z]\w{0,7}$/i, "<path>"],
];

const OPENING = /^[('"[]{0,3}/;
const CLOSING = /[)'"\].,:;]{0,4}$/;

function generalWord(word: string): string {
  const opening = OPENING.exec(word)?.[0] ?? "";
  const closing = CLOSING.exec(word.slice(opening.length))?.[0] ?? "";
  const bare = word.slice(opening.length, word.length - closing.length);
  const name = VARIABLE_WORDS.find(([pattern]) => pattern.test(bare))?.[1];
  return (
    opening + (name ?? bare.replace(/[\da-f]{8,}|\d[\d.:/_-]*/gi, (run) => (/\d/.test(run) ? "N" : run))) + closing
  );
}

/** A hold reason without its machines, users, paths, arguments and numbers, so that holds with one cause read the same. */
export function generalReason(reason: string): string {
  const words = reason
    .slice(0, 1000)
    .replace(/ with arguments .{0,500}?: /, " with arguments <arguments>: ")
    .replace(/\(by user [^)]{1,100}\)/, "(by user <user>)")
    .split(/\s+/);
  return [...words.map(generalWord).join(" ").trim()].slice(0, MAX_REASON_LENGTH).join("");
}

/** Pools also enforce memory with policies of their own, under other codes. Code 34 covers disk too. */
export function isMemoryHold({ holdCode, holdReason }: Pick<JobRow, "holdCode" | "holdReason">): boolean {
  if (holdReason === null) return false;
  if (holdCode === OUT_OF_RESOURCES) return !/disk/i.test(holdReason);
  return [3, 21, 26, null].includes(holdCode) && /memory/i.test(holdReason);
}

const RELEASE = "then release the jobs with condor_release.";

const ADVICE: readonly [codes: number[], advice: string][] = [
  [[1, 15], "They were held on purpose. Release them with condor_release, or remove them with condor_rm."],
  [[3, 5], `The jobs' own periodic_hold or on_exit_hold held them. Mend the cause or the expression, ${RELEASE}`],
  [[4], `Renew the credential, ${RELEASE}`],
  [[6], `The program could not be started. Check its path, its permissions and its first line, ${RELEASE}`],
  [[7, 8, 9, 10, 14], `Check that the file or folder exists and that the job may use it, ${RELEASE}`],
  [[12], `Check that the job writes every output that it lists, and that there is room for them, ${RELEASE}`],
  [[13], `Check that every input file exists and can be read, ${RELEASE}`],
  [[16], "They wait for their input to be spooled. If the submission was broken off, remove them and submit again."],
  [[21, 26, 27], `A policy of the pool held them. Bring the jobs within it or ask its operator, ${RELEASE}`],
  [[32, 33], `Transfer less, or raise max_transfer_input_mb or max_transfer_output_mb, ${RELEASE}`],
  [[OUT_OF_RESOURCES], `Raise RequestDisk with condor_qedit, ${RELEASE}`],
  [[46, 47], "They ran longer than they were allowed to. Allow more time or split the work, and submit them again."],
];

export function holdAdvice(system: string, holdCode: number | null, holdReason: string | null): string {
  if (system === "pbs") return "See why with qstat -f. Mend that and release the jobs with qrls, or delete them.";
  if (isMemoryHold({ holdCode, holdReason })) return `Raise RequestMemory with condor_qedit, ${RELEASE}`;
  const known = ADVICE.find(([codes]) => holdCode !== null && codes.includes(holdCode));
  return known?.[1] ?? `Mend what the reason names, ${RELEASE}`;
}
