import type { Parameters } from "../../lib/client/address.ts";
import { answerKey, type Snapshot } from "../../lib/client/html/snapshot-format.ts";
import type { TickDetail } from "../../lib/core/activity.ts";
import type { Job } from "../../lib/core/job.ts";
import { chosenJob, type JobFilters, unindexedFilter } from "../../lib/core/job-filter.ts";
import { NotFoundError } from "../../lib/core/question.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import type { Path, Source } from "./source.ts";

function jobsPage({ jobs }: Snapshot, { limit, cursor, ...given }: Parameters) {
  const filters = given as JobFilters;
  const passes = unindexedFilter(filters) ?? (() => true);
  const found = jobs.filter(
    (job) => (filters.state ?? job.state) === job.state && (filters.system ?? job.system) === job.system && passes(job),
  );
  const [from, to] = [Number(cursor ?? 0), Number(cursor ?? 0) + Number(limit ?? 100)];
  return {
    jobs: (filters.order === "desc" ? found.reverse() : found).slice(from, to),
    next: to < found.length ? String(to) : null,
    caveats: [],
  };
}

function findings({ answers }: Snapshot, { system, kind }: Parameters) {
  const all = answers[answerKey("/v1/diagnosis")] as Diagnosis;
  const isAsked = (entry: { system: string }) => (system ?? entry.system) === entry.system;
  return {
    ...all,
    windows: all.windows.filter(isAsked),
    findings: all.findings.filter((finding) => isAsked(finding) && (kind ?? finding.kind) === finding.kind),
  };
}

function tickIn({ answers }: Snapshot, tick: unknown, state: string) {
  const detail = answers[answerKey("/v1/changes/{tick}", { tick })] as TickDetail | undefined;
  return (
    detail && {
      ...detail,
      states: Object.fromEntries(Object.entries(detail.states).filter(([name]) => name === state)),
    }
  );
}

/** Gives what the service would answer, or undefined if the file does not hold it. */
function answersOf(snapshot: Snapshot): (route: Path, parameters?: Parameters) => unknown {
  const jobsById = new Map<string, Job[]>();
  for (const job of snapshot.jobs) {
    const key = `${job.system} ${job.id}`;
    jobsById.set(key, [...(jobsById.get(key) ?? []), job]);
  }
  return (route, { host: _host, ...parameters } = {}) => {
    if (route === "/v1/jobs") return jobsPage(snapshot, parameters);
    if (route === "/v1/diagnosis") return findings(snapshot, parameters);
    const { tick, state, system, id } = parameters;
    if (route === "/v1/changes/{tick}" && state) return tickIn(snapshot, tick, String(state));
    if (route !== "/v1/jobs/{host}/{system}/{id}") return snapshot.answers[answerKey(route, parameters)];
    const jobs = jobsById.get(`${system} ${id}`);
    return chosenJob(jobs ?? [], parameters.submitted ? Number(parameters.submitted) : undefined) ?? undefined;
  };
}

/** `packed` is gzip in base64. */
export async function snapshotSource(packed: string) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const snapshot: Snapshot = await new Response(unpacked).json();
  const answerTo = answersOf(snapshot);
  const source: Source = {
    snapshot,
    async get(route, parameters) {
      const answer = answerTo(route, parameters);
      if (answer !== undefined) return answer;
      throw new NotFoundError("This report file does not hold that. The command can tell it from the logs.");
    },
  };
  const holds = (route: Path, parameters: Parameters = {}) =>
    route === "/v1/jobs" ? jobsPage(snapshot, parameters).jobs.length > 0 : answerTo(route, parameters) !== undefined;
  return { source, holds };
}
