import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { AD_FORMS, adsOfLog, adsText } from "../support/condor-ads.ts";
import { logText, randomPool } from "../support/condor-log.ts";
import { FAILED, statusText } from "../support/crab.ts";
import { pbsnodes, qstat } from "../support/pbs.ts";
import { xmlRecord } from "../support/pegasus-records.ts";
import * as slurm from "../support/slurm.ts";

const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));
const SAMPLE_BYTES = 9000;

function examples(folder) {
  const entries = readdirSync(join(EXAMPLES, folder), { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(EXAMPLES, path), readFileSync(path).subarray(0, SAMPLE_BYTES)]),
  );
}

const { events } = randomPool({ seed: 4, jobs: 4 });
const listed = {
  "1.srv": { job_state: "R", exec_host: "n1/0*4", "Resource_List.walltime": "01:00:00" },
  "2[].srv": "Q",
};
const nodes = { n1: { state: "free", np: 8, jobs: "0-3/1.srv" }, n2: { state: "down", np: 8 } };
const eachSyntax = (name, writers, content) =>
  ["text", "json", "xml"].map((syntax) => ({ [name]: writers[syntax](content) }));

/** Sets of files that belong together, by path: every format, in files of our own. */
export const SAMPLES = [
  ...["text", "xml", "json"].map((encoding) => ({ "job.log": logText(events, { encoding }) })),
  { "job.log": logText(events, { dates: "legacy" }) },
  ...AD_FORMS.map((form) => ({ history: adsText(adsOfLog(events), form), "job.log": logText(events.slice(0, 20)) })),
  ...eachSyntax("qstat.out", qstat, listed),
  ...eachSyntax("nodes.out", pbsnodes, nodes),
  { "status.txt": statusText(FAILED) },
  { "sacct.txt": slurm.table(slurm.WORKLOAD), "jobcomp.log": slurm.jobcomp(slurm.WORKLOAD) },
  { "sacct.txt": slurm.table(slurm.WORKLOAD, ["SubmitLine", ...slurm.COLUMNS]) },
  { "sacct.json": slurm.json(slurm.WORKLOAD, { indent: 1 }) },
  { "a.dag": "JOB A a.sub\nJOB B b.sub\nPARENT A CHILD B\n", "a.dag.rescue001": "# Rescue DAG file\nDONE A\n" },
  { "long.out": xmlRecord() + `${"output ".repeat(999)}\n`.repeat(40), "long.err": `${"-".repeat(6999)}\n`.repeat(40) },
  { "task.out.000": xmlRecord({ exitCode: 1 }) },
  ...["condor", "pbs", "pbs/accounting", "crab", "pegasus/sweep", "pegasus/variant-calls", "pegasus/variant-calls"].map(
    examples,
  ),
].map((files) => Object.entries(files).map(([path, content]) => ({ path, content: Buffer.from(content) })));

const NUMBERS = ["0", "-1", "007", "2147483648", "99999999999999999999", "9".repeat(400), "1e999", "NaN", "1.5", ""];
const WORDS = ["__proto__", "constructor", "toString", "", "\u001b[31m", "\ud800", "é", "a/../b", "x".repeat(3000)];
const MARKS = [
  "\n",
  "\r",
  "\0",
  "\n...\n",
  '"',
  "'",
  "\\",
  "<",
  ">",
  "&",
  "{",
  "}",
  "[",
  "]",
  "(",
  ";",
  "=",
  ":",
  "\t",
  " ",
];

function replaceMatch(dice, text, pattern, replacements) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const [match, replacement] = [dice.pick(matches), Buffer.from(dice.pick(replacements)).toString("latin1")];
  if (match[0].length > 2 && dice.chance(0.3)) return text.split(match[0]).slice(0, 40).join(replacement);
  return text.slice(0, match.index) + replacement + text.slice(match.index + match[0].length);
}

const MUTATIONS = [
  (dice, text) => replaceMatch(dice, text, /\d+/g, NUMBERS),
  (dice, text) => replaceMatch(dice, text, /\d+/g, NUMBERS),
  (dice, text) => replaceMatch(dice, text, /[A-Za-z_]\w+/g, WORDS),
  (dice, text, at) => text.slice(0, at) + dice.pick(MARKS).repeat(dice.pick([1, 1, 2, 5000])) + text.slice(at),
  (dice, text, at) => text.slice(0, at) + String.fromCharCode(dice.between(0, 255)) + text.slice(at + 1),
  (dice, text, at) => text.slice(0, at) + text.slice(at + dice.between(1, 300)),
  (dice, text, at) =>
    text.slice(0, at) + text.slice(at, at + dice.between(1, 200)).repeat(dice.between(2, 50)) + text.slice(at),
  (dice, text, at) => (dice.chance(0.5) ? text.slice(0, at) : text.slice(at)),
  (dice, text) => dice.shuffled(text.split("\n")).join("\n"),
];

/** A sample with up to three of its files damaged. */
export function mutatedSample(dice) {
  const files = dice.pick(SAMPLES).map((file) => ({ ...file }));
  for (let damaged = dice.between(1, 3); damaged > 0; damaged--) {
    const file = dice.pick(files);
    let text = file.content.toString("latin1");
    for (let count = dice.between(1, 3); count > 0; count--)
      text = dice.pick(MUTATIONS)(dice, text, dice.between(0, text.length));
    file.content = Buffer.from(text, "latin1");
  }
  return files;
}
