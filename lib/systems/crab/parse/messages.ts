import { quoteMore } from "../advice/quote.ts";
import type { FailureCategory, WarningCategory } from "../model/report.ts";

const TEXT_CHARS = 1000;

/** The text of a warning or failure message, which may run over several lines. */
export type Message = {
  text: string;
  /** The phrases of the rules below that it holds, noted before any of it is hidden or cut. */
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

export function extendMessage(message: Message, line: string): Message {
  const joined = `${message.text.slice(-60)} ${line}`.replace(/\s+/g, " ");
  message.phrases = PHRASES.filter((phrase) => message.phrases.includes(phrase) || joined.includes(phrase));
  message.text = quoteMore(message.text, line, TEXT_CHARS);
  return message;
}

export function startMessage(line: string): Message {
  return extendMessage({ text: "", phrases: [] }, line);
}

export function warningCategory({ text, phrases }: Message): WarningCategory {
  const rule = WARNING_RULES.find(
    ({ starts, contains }) => (starts && text.startsWith(starts)) || (contains && phrases.includes(contains)),
  );
  return rule?.category ?? "Unknown";
}

export function failureCategory({ phrases }: Message): FailureCategory {
  return FAILURE_RULES.find(({ contains }) => phrases.includes(contains))?.category ?? "Unknown";
}
