import { link, plain, quote } from "../advice/quote.ts";
import type { Draft, Section } from "./draft.ts";
import { startMessage } from "./messages.ts";
import { LIST_LIMIT, MESSAGE_CHARS, publicationOf, readErrorLine, SECTIONS } from "./sections.ts";

const WORD_CHARS = 80;
export const PATH_CHARS = 1024;

function machine(text = ""): string | null {
  return text === "" || text === "N/A yet" ? null : plain(text, WORD_CHARS);
}

function serverState(text: string): Partial<Draft> {
  const words = plain(text, WORD_CHARS).split(/\s+/);
  const pending = words[1] === "on" && words[2] === "command" && words.length > 3;
  return { statusOnServer: words[0] || null, pendingCommand: pending ? (words.at(-1) ?? null) : null };
}

function machines(text: string): Partial<Draft> {
  const [scheduler, taskWorker] = text.split(" - ", 2).map((name) => name.trim());
  return { scheduler: machine(scheduler), taskWorker: machine(taskWorker) };
}

function open(draft: Draft, section: Section, firstLine: string): undefined {
  draft.section = section;
  if (firstLine !== "") SECTIONS[section](draft, firstLine);
}

function jobBlock(tail: boolean): Label {
  return (text, draft) => {
    if (draft.jobBlocks.length >= LIST_LIMIT) return;
    draft.jobBlocks.push({ counts: [], total: null, tail });
    open(draft, "jobs", text);
  };
}

/** Returns the fields that the line sets, if it does not change the draft itself. */
type Label = (text: string, draft: Draft) => Partial<Draft> | undefined;

// Probe jobs have no label here, as they are never counted.
const LABELS: Record<string, Label> = {
  "Project dir:": (text) => ({ projectDirectory: plain(text, PATH_CHARS) || null }),
  "Grid scheduler - Task Worker:": machines,
  "Grid scheduler:": (text) => ({ scheduler: machine(text) }),
  "Task Worker:": (text) => ({ taskWorker: machine(text) }),
  "Status on the CRAB server:": serverState,
  "Task URL to use for HELP:": (text) => ({ helpUrl: link(text) }),
  "Dashboard monitoring URL:": (text) => ({ dashboardUrl: link(text) }),
  "Warning:": (text, { warnings }) =>
    text.startsWith("Incompatible CRABClient version") || warnings.length >= LIST_LIMIT
      ? undefined
      : { warnings: [...warnings, startMessage(text)], section: "warning" },
  "Failure message from server:": (text) => ({ failure: startMessage(text), section: "failure" }),
  "Waiting for the Grid scheduler to bootstrap": () => ({ statusOnScheduler: "WAITING_FOR_BOOTSTRAP" }),
  "The task failed to bootstrap": () => ({ statusOnScheduler: "FAILED", bootstrapFailed: true }),
  "Hold reason:": (text) => ({ holdReason: quote(text, MESSAGE_CHARS) }),
  "Task bootstrapped": (text, { bootstrapSeconds }) => {
    const seconds = / (\d{1,9}) seconds ago$/.exec(text)?.[1];
    return { bootstrapped: true, bootstrapSeconds: seconds ? Number(seconds) : bootstrapSeconds };
  },
  "Status on the scheduler:": (text) => ({
    statusOnScheduler: text === "FAILED (KILLED)" ? "FAILED_KILLED" : plain(text, WORD_CHARS) || null,
  }),
  "Jobs status:": jobBlock(false),
  "Main jobs status:": jobBlock(false),
  "Tail jobs status:": jobBlock(true),
  "Publication status": (text, draft) => open(draft, "publication", text.slice(text.indexOf(":") + 1)),
  "Publication error summary:": () => ({ section: "publicationErrors" }),
  "No publication information": (text, draft) => {
    publicationOf(draft).state = text.includes("disabled") ? "disabled" : "waiting";
  },
  "Output dataset:": (text, draft) => {
    const { datasets } = publicationOf(draft);
    if (datasets.length < LIST_LIMIT) datasets.push({ name: plain(text, PATH_CHARS), url: null });
  },
  "Output dataset DAS URL:": (text, draft) => {
    const dataset = draft.publication?.datasets.at(-1);
    if (dataset) dataset.url = link(text);
  },
  "Error Summary:": () => ({ inErrors: true }),
  "Summary of run jobs:": () => ({ section: "summary" }),
  "Summary:": (text) => (text === "" ? { section: "summary" } : undefined),
  "Resubmit request sent to the server": () => ({ resubmitSent: true }),
};

const LABEL = new RegExp(`^(?:${Object.keys(LABELS).join("|")})`);
const NO_DATA =
  /(Files are purged from Grid scheduler)|Cannot retrieve the status_cache|not found or corrupted|Format error in status_cache/;

/** Reads one cleaned line of a report. A line that means nothing here is skipped. */
export function readReportLine(draft: Draft, line: string): void {
  const noData = NO_DATA.exec(line);
  if (noData) draft.noData = noData[1] ? "purged" : (draft.noData ?? "unreadable");
  if (draft.section !== null && SECTIONS[draft.section](draft, line)) return;
  draft.section = null;
  const label = LABEL.exec(line)?.[0];
  if (label) Object.assign(draft, LABELS[label]?.(line.slice(label.length).trim(), draft));
  else if (draft.inErrors) readErrorLine(draft, line);
}
