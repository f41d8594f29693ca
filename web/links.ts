import type { Parameters } from "../lib/client/address.ts";
import type { Alert } from "../lib/core/alert.ts";
import { FINDING_KINDS, type Finding } from "../lib/core/finding.ts";
import { address, link } from "./data/place.ts";
import type { Path } from "./data/source.ts";
import { NO_WINDOW } from "./data/window.ts";

/** Undefined where there is no view to go to, which leaves the link's text plain. */
export type Href = string | undefined;

let holds = (_path: Path, _parameters?: Parameters) => true;

/** A report file has limits, and must not link to what they left out. */
export function linkOnlyWhere(test: typeof holds): void {
  holds = test;
}

const where = (isHeld: boolean, href: string): Href => (isHeld ? href : undefined);

/** An id can be reused. These tell which job is meant: the one that had the id `at` that time, or the newest that `was` so. */
export interface JobHint {
  at?: number | null;
  was?: "held" | "failed";
}

export const jobLink = ({ host, system, id, at, was }: { host: string; system: string; id: string } & JobHint) =>
  where(
    holds("/v1/jobs/{host}/{system}/{id}", { host, system, id }),
    link(address`/jobs/${host}/${system}/${id}`, { at: at && Math.ceil(at), was }),
  );
/** Jobs of the window on show. A number of `rows` is a link only where they can all be listed. */
export const recentJobsLink = (filters: Parameters, rows?: number) =>
  where(holds("/v1/jobs", { ...filters, rows }), link("/jobs", filters));
export const jobsLink = (filters: Parameters, rows?: number) => recentJobsLink({ ...NO_WINDOW, ...filters }, rows);
export const siteLink = (site: string) => where(holds("/v1/report", { site }), link(address`/sites/${site}`));
/** Sites name their machines by themselves, so two can have an `n04`. */
export const machineLink = (machine: string, site?: string) =>
  where(holds("/v1/machines/{machine}", { machine, site }), link(address`/machines/${machine}`, { site }));
export const tickLink = (tick: number) => link(address`/states/${tick}`);

/** `on` is the thing's own host, which must not narrow the views that follow as `host` would. */
export const taskLink = (on: string, name: string) =>
  where(holds("/v1/tasks/{name}", { name }), link(address`/tasks/${name}`, { on }));
export const taskJobsLink = (on: string, name: string, filters: Parameters) =>
  taskLink(on, name) && link(address`/tasks/${name}`, { on, ...filters, show: "task-jobs" });
export const nodesLink = (on: string, id: string, filters: Parameters) =>
  workflowLink(on, id) && link(address`/workflows/${id}`, { on, ...filters, show: "nodes" });
export const workflowLink = (on: string, id: string) =>
  where(holds("/v1/workflows/{id}", { id }), link(address`/workflows/${id}`, { on }));
export const nodeLink = (on: string, id: string, node: string, attempt?: number) =>
  where(
    holds("/v1/workflows/{id}/nodes/{name}", { id, name: node, attempt }),
    link(address`/workflows/${id}/${node}`, { on, attempt }),
  );

/** For the kinds of finding and alert whose subject has a view of its own. */
function subjectLink({ kind, host, subject }: Pick<Alert, "kind" | "host" | "subject">): Href {
  if (kind === "black-hole") return machineLink(subject);
  if (kind.includes("site")) return siteLink(subject);
  return kind.startsWith("task-") ? taskLink(host, subject) : undefined;
}

export function findingLink(finding: Finding): Href {
  const { kind, system, host, workflow, subject, site, jobs, holdCode, holdSubcode } = finding;
  const hold = { holdReason: subject, holdCode, holdSubcode } as Parameters;
  if (kind === "held") return jobs ? jobsLink({ state: "Held", system, on: host, ...hold }, Number(jobs)) : undefined;
  if (kind === "black-hole" && typeof site === "string") return machineLink(subject, site);
  return typeof workflow === "string" ? workflowLink(host, workflow) : subjectLink(finding);
}

export function alertLink(alert: Pick<Alert, "kind" | "host" | "subject">): Href {
  const { kind, host, subject } = alert;
  if (kind === "workflow-failed") return workflowLink(host, subject);
  if (kind === "host-silent") return link("/hosts", { host });
  const isFinding = FINDING_KINDS.some((known) => known === kind);
  return subjectLink(alert) ?? where(isFinding, link("/findings", { kind, subject }));
}
