import type { Finding } from "../../lib/core/finding.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import { figure } from "../../lib/util/wording.ts";
import { csvText } from "../output/csv.ts";
import { plural, printable } from "../output/text.ts";
import type { View } from "../output/views.ts";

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

export const diagnosisView: View<WholeDiagnosis> = {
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
