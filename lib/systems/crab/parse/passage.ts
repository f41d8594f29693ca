import { quoteMore } from "../advice/quote.ts";
import type { FailureCategory, WarningCategory } from "../model/report.ts";

const PASSAGE_CHARS = 1000;

/** The text of a warning or failure message, which may run over several lines. */
export type Passage = {
  text: string;
  /** The telling phrases that it holds, noted before any of it is hidden or cut. */
  phrases: string[];
};

const WARNING_RULES: readonly { category: WarningCategory; starts?: string; contains?: string }[] = [
  { category: "BlocksSkipped", starts: "Some blocks from dataset" },
  { category: "ShortRuntime", starts: "the max jobs runtime is less than" },
  { category: "LowMemoryUse", starts: "the max jobs memory is less than" },
  { category: "LowCpuEfficiency", starts: "the average jobs CPU efficiency is less than" },
  { category: "SiteListConflict", starts: "The following sites" },
  { category: "LargeRequest", contains: "guaranteed to be available" },
  { category: "TapeRecall", starts: "Data recall from tape", contains: "will be automatically submitted" },
  { category: "KilledByCrab", starts: "Killed by CRAB" },
];

const FAILURE_RULES: readonly { category: FailureCategory; contains: string }[] = [
  { category: "CannotLocateFile", contains: "could not get file locations from" },
  { category: "StageoutDenied", contains: "write check at destination site fails" },
  { category: "TooManyJobs", contains: "maximum number of jobs in each task" },
  { category: "RequestTooLarge", contains: "above the allowed maximum" },
  { category: "ProxyProblem", contains: "myproxy" },
  { category: "SchedulerUnreachable", contains: "not able to contact the Grid scheduler" },
  { category: "TapeRecallTimeout", contains: "Tape recall request did not complete" },
];

const PHRASES = [...WARNING_RULES, ...FAILURE_RULES].flatMap((rule) => rule.contains ?? []);

export function extendPassage(passage: Passage, line: string): Passage {
  const joined = `${passage.text.slice(-60)} ${line}`.replace(/\s+/g, " ");
  passage.phrases = PHRASES.filter((phrase) => passage.phrases.includes(phrase) || joined.includes(phrase));
  passage.text = quoteMore(passage.text, line, PASSAGE_CHARS);
  return passage;
}

export function startPassage(line: string): Passage {
  return extendPassage({ text: "", phrases: [] }, line);
}

export function warningCategory({ text, phrases }: Passage): WarningCategory {
  const rule = WARNING_RULES.find(
    ({ starts, contains }) => (starts && text.startsWith(starts)) || (contains && phrases.includes(contains)),
  );
  return rule?.category ?? "Unknown";
}

export function failureCategory({ phrases }: Passage): FailureCategory {
  return FAILURE_RULES.find(({ contains }) => phrases.includes(contains))?.category ?? "Unknown";
}
