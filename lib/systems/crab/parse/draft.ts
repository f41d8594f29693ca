import type { Report } from "../model/report.ts";
import type { Message } from "./messages.ts";

/** The parts of a report that run over several lines. */
export type Section = "jobs" | "publication" | "publicationErrors" | "errorMessage" | "summary" | "warning" | "failure";

export type JobBlock = { counts: [string, number][]; total: number | null; tail: boolean };

/** A report as far as it has been read. It is saved between uploads, so it holds only what may be stored. */
export type Draft = Pick<
  Report,
  | "pendingCommand"
  | "statusOnScheduler"
  | "errorMessages"
  | "bootstrapSeconds"
  | "bootstrapFailed"
  | "holdReason"
  | "resubmitSent"
  | "runSummary"
  | "publication"
  | "account"
  | "projectDirectory"
  | "scheduler"
  | "taskWorker"
  | "helpUrl"
  | "dashboardUrl"
> & {
  statusOnServer: string | null;
  jobBlocks: JobBlock[];
  errorCounts: [string, number][];
  warnings: Message[];
  failure: Message | null;
  bootstrapped: boolean;
  /** Why the client had no job data, if it said so. */
  noData: "purged" | "unreadable" | null;
  section: Section | null;
  inErrors: boolean;
  errorCode: string | null;
};

export function newDraft({ account, projectDirectory }: Pick<Report, "account" | "projectDirectory">): Draft {
  return {
    account,
    projectDirectory,
    statusOnServer: null,
    pendingCommand: null,
    statusOnScheduler: null,
    scheduler: null,
    taskWorker: null,
    helpUrl: null,
    dashboardUrl: null,
    jobBlocks: [],
    errorCounts: [],
    errorMessages: [],
    warnings: [],
    failure: null,
    bootstrapped: false,
    bootstrapSeconds: null,
    bootstrapFailed: false,
    holdReason: null,
    resubmitSent: false,
    runSummary: null,
    publication: null,
    noData: null,
    section: null,
    inErrors: false,
    errorCode: null,
  };
}
