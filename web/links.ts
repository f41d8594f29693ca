import type { Parameters } from "../lib/client/address.ts";
import type { Alert } from "../lib/core/alert.ts";
import { FINDING_KINDS, type Finding } from "../lib/core/finding.ts";
import { address, link } from "./data/place.ts";
import type { Path } from "./data/source.ts";

/** Undefined where there is no view to go to, which leaves the link's text plain. */
export type Href = string | undefined;

let holds = (_path: Path, _parameters?: Parameters) => true;

/** A report file has limits, and must not link to what they left out. */
export function linkOnlyWhere(test: typeof holds): void {
  holds = test;
}

const where = (isHeld: boolean, href: string): Href => (isHeld ? href : undefined);

export const jobLink = ({ host, system, id }: { host: string; system: string; id: string }) =>
  where(holds("/v1/jobs/{host}/{system}/{id}", { host, system, id }), link(address`/jobs/${host}/${system}/${id}`));
export const jobsLink = (filters: Parameters) => where(holds("/v1/jobs", filters), link("/jobs", filters));
export const siteLink = (site: string) => where(holds("/v1/report", { site }), link(address`/sites/${site}`));
export const machineLink = (machine: string) =>
  where(holds("/v1/machines/{machine}", { machine }), link(address`/machines/${machine}`));
export const tickLink = (tick: number) => link(address`/states/${tick}`);

/** `on` is the thing's own host, which must not narrow the views that follow as `host` would. */
export const taskLink = (on: string, name: string) =>
  where(holds("/v1/tasks/{name}", { name }), link(address`/tasks/${name}`, { on }));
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
  const { kind, system, host, workflow } = finding;
  if (kind === "held") return jobsLink({ state: "Held", system });
  return typeof workflow === "string" ? workflowLink(host, workflow) : subjectLink(finding);
}

export function alertLink(alert: Pick<Alert, "kind" | "host" | "subject">): Href {
  const { kind, host, subject } = alert;
  if (kind === "workflow-failed") return workflowLink(host, subject);
  if (kind === "host-silent") return link("/hosts", { host });
  const isFinding = FINDING_KINDS.some((known) => known === kind);
  return subjectLink(alert) ?? where(isFinding, link("/findings", { kind, subject }));
}
