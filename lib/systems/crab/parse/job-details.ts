import { compareText, naturalKey } from "../../../core/entity.ts";
import { entryOf } from "../../../core/rows.ts";
import { plain, quote } from "../advice/quote.ts";
import { MESSAGE_CHARS } from "./sections.ts";

/** One job of `crab status --json`. Where CRAB keeps a value for each attempt, this is the latest. */
export type TaskJob = {
  id: string;
  state: string;
  retries: number | null;
  restarts: number | null;
  site: string | null;
  siteHistory: string[];
  wallSeconds: number | null;
  memoryKb: number | null;
  userCpuSeconds: number | null;
  systemCpuSeconds: number | null;
  submitted: number | null;
  started: number | null;
  ended: number | null;
  condorId: string | null;
  /** Like `error`, it may linger from an earlier attempt. */
  exitCode: number | null;
  error: string | null;
};

const NAME_CHARS = 80;
const SITES_KEPT = 20;
/** CRAB allows 10,000 jobs in a task, and each takes about a dozen lists and a few dozen values. */
const MAX_CONTAINERS = 300_000;
const MAX_VALUES = 1_500_000;

function occursMoreThan(line: string, character: string, limit: number): boolean {
  if (line.length <= limit) return false;
  let count = 0;
  for (let at = line.indexOf(character); at !== -1 && count <= limit; at = line.indexOf(character, at + 1)) count++;
  return count > limit;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const latest = (value: unknown): unknown => list(value).at(-1);
const number = (value: unknown) => (typeof value === "number" && Number.isFinite(value) ? value + 0 : null);
const ORDINARY_NAME = /^[\w.-]{1,80}$/;

function name(value: unknown): string | null {
  if (typeof value !== "string" || value === "") return null;
  return ORDINARY_NAME.test(value) ? value : plain(value, NAME_CHARS);
}

function taskJob(id: string, fields: Record<string, unknown>, quoted: Map<string, string>): TaskJob {
  const siteHistory = list(fields.SiteHistory)
    .slice(-SITES_KEPT)
    .map(name)
    .filter((site) => site !== null);
  const site = siteHistory.at(-1) ?? "Unknown";
  const state = name(fields.State) ?? "unknown";
  const [exitCode, error] = list(fields.Error);
  return {
    id,
    // The text and the JSON of one report spell this state differently.
    state: state === "cooloff" ? "toRetry" : state,
    retries: number(fields.Retries),
    restarts: number(fields.Restarts),
    site: site === "Unknown" ? null : site,
    siteHistory,
    wallSeconds: number(latest(fields.WallDurations)),
    memoryKb: number(latest(fields.ResidentSetSize)),
    userCpuSeconds: number(latest(fields.TotalUserCpuTimeHistory)),
    systemCpuSeconds: number(latest(fields.TotalSysCpuTimeHistory)),
    submitted: number(latest(fields.SubmitTimes)),
    started: number(latest(fields.StartTimes)),
    ended: number(latest(fields.EndTimes)),
    condorId: name(latest(fields.JobIds)),
    exitCode: number(exitCode),
    error: typeof error === "string" && error !== "" ? entryOf(quoted, error, () => quote(error, MESSAGE_CHARS)) : null,
  };
}

/** Null if the line is damaged, or far larger than any task's. */
export function readJobDetails(line: string): TaskJob[] | null {
  if (["{", "["].some((open) => occursMoreThan(line, open, MAX_CONTAINERS))) return null;
  if (occursMoreThan(line, ",", MAX_VALUES)) return null;
  let parsed: unknown;
  try {
    parsed = JSON.parse(line);
  } catch {
    return null;
  }
  const jobs = Object.entries(isRecord(parsed) ? parsed : {}).filter(([id]) => /^\d{1,6}(?:-\d{1,6})?$/.test(id));
  if (jobs.length > 30_000) return null;
  // Many jobs share an error, which is searched for secrets once.
  const quoted = new Map<string, string>();
  return jobs
    .flatMap(([id, fields]) => (isRecord(fields) ? { key: naturalKey(id), job: taskJob(id, fields, quoted) } : []))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ job }) => job);
}
