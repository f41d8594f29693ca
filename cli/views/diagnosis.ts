import type { Finding } from "../../lib/core/finding.ts";
import { DEFAULT_DAYS } from "../../lib/core/window.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import { diagnosisQuestion } from "../../lib/questions/diagnosis/diagnose.ts";
import { csvText } from "../../lib/util/csv.ts";
import { plural, printable } from "../../lib/util/printable.ts";
import { figure } from "../../lib/util/wording.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

export type WholeDiagnosis = Omit<Diagnosis, "next">;

const COMMON_FIELDS = [
  "kind",
  "subject",
  "host",
  "system",
  "hoursLost",
  "summary",
  "sampleJobs",
  "advice",
  "key",
  "coreHoursLost",
];

const day = (time: number) => new Date(time * 1000).toISOString().slice(0, 10);

function* findingLines(finding: Finding, rank: number): Generator<string> {
  const { kind, subject, hoursLost, coreHoursLost, summary, sampleJobs, advice, system, host, command } = finding;
  const lines = [
    `${summary} Hours lost: ${figure(hoursLost.toFixed(1))}${coreHoursLost === hoursLost ? "" : `, or ${figure(coreHoursLost.toFixed(1))} core-hours`}.`,
    ...(sampleJobs.length > 0 ? [`Samples (${system} on ${host}): ${sampleJobs.join(" ")}`] : []),
    advice,
    ...(command ? [`Next: ${command}`] : []),
  ];
  const number = `${rank}. `;
  yield `${number}${kind}: ${printable(subject)}\n`;
  for (const line of lines) yield `${" ".repeat(number.length)}${printable(line)}\n`;
  yield "\n";
}

const diagnosisView: View<WholeDiagnosis> = {
  *table({ findings, total, windows }) {
    for (const [index, finding] of findings.entries()) yield* findingLines(finding, index + 1);
    const shown = findings.length < total ? `The first ${findings.length} of ` : "";
    const spans = windows.map(({ system, from, to }) => `${system} from ${day(from)} to ${day(to - 1)}`);
    yield `${shown}${plural(total, "finding")}. Examined: ${spans.join(", ") || "nothing, as the logs hold no jobs"}.\n`;
  },
  csv: ({ findings }) =>
    csvText<Finding>(
      [...new Set([...COMMON_FIELDS, ...findings.flatMap((finding) => Object.keys(finding))])],
      findings,
    ),
};

export const define = queryCommand({
  description:
    "Say what is wrong, with evidence and advice, most hours lost first. " +
    `By default it examines the last ${DEFAULT_DAYS} days that each system's logs reach, however old they are. ` +
    "--from and --to are whole days in UTC.",
  asks: [diagnosisQuestion],
  limit: "findings",
  examples: [
    ["diagnose logs/", "everything that is wrong in a folder of logs"],
    ["diagnose --kind black-hole --format json", "the machines to drain, from the service"],
    ["diagnose accounting/ --from 2025-01-01", "more than the last week"],
  ],
  run: (query) => query.print(diagnosisQuestion, diagnosisView),
});
