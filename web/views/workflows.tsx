import { finishInWords } from "../../lib/core/finish/outlook.ts";
import type { WorkflowSummary } from "../../lib/systems/pegasus/questions/answers.ts";
import { useSession } from "../data/answers.ts";
import { type Rest, useList, WHOLE } from "../data/lists.ts";
import { figure } from "../format.ts";
import { nodesLink, workflowLink } from "../links.ts";
import { Answered, Shares, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, OwnerFilter } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

const STATUSES = [
  "planned",
  "running",
  "succeeded",
  "failed",
  "removed",
  "finished",
] satisfies WorkflowSummary["status"][];

export function WorkflowProgress({ workflow: { succeeded, failed, counts, total } }: { workflow: WorkflowSummary }) {
  return (
    <>
      <Shares
        whole={total}
        of={[
          ["succeeded", succeeded, "good"],
          ["failed", failed, "bad"],
          ["running", counts.Running, "busy"],
          ["held", counts.Held, "lost"],
        ]}
      />{" "}
      {figure(succeeded)} of {figure(total)}
    </>
  );
}

const column = columnsOf<WorkflowSummary>();
const columnsAt = (now: number): Column<WorkflowSummary>[] => [
  column.link(
    "Workflow",
    ({ name }) => name,
    ({ host, id }) => workflowLink(host, id),
  ),
  column.badge("Status", ({ status }) => status),
  {
    label: "Nodes succeeded",
    unit: "0 to 1",
    value: ({ progress }) => progress,
    show: (row) => <WorkflowProgress workflow={row} />,
  },
  column.counted(
    "Failed",
    ({ failed }) => failed,
    ({ host, id }) => nodesLink(host, id, { outcome: "failed" }),
  ),
  column.counted(
    "Held",
    ({ counts }) => counts.Held,
    ({ host, id }) => nodesLink(host, id, { state: "Held" }),
  ),
  {
    ...column.time("Finishes in", ({ finishAt }) => finishAt?.p50 ?? null),
    show: (row) => (row.status === "running" && finishInWords(row, now)) || null,
  },
  column.number("Retries", ({ retries }) => retries),
  column.time("Started", ({ started }) => started),
  column.text("Host", ({ host }) => host),
  column.prose("Path", ({ path }) => path),
];

export function WorkflowTable({
  workflows,
  ...rest
}: {
  workflows: WorkflowSummary[];
  list?: Rest;
  shownAtFirst?: number;
}) {
  const empty = "No such workflows. They come from a Pegasus or DAGMan submit directory.";
  return (
    <Table
      name="workflows"
      rows={workflows}
      keyOf={({ host, id }) => `${host}/${id}`}
      columns={columnsAt(useSession().now)}
      empty={empty}
      {...rest}
    />
  );
}

export function isInTrouble({ status, failed, counts }: WorkflowSummary): boolean {
  return status === "failed" || (status === "running" && failed + counts.Held > 0);
}

/** A plain DAG's logs name no user, so it may be anyone's. */
export const mayBelongTo = (owner: string | undefined) => (workflow: WorkflowSummary) =>
  !owner || (workflow.user ?? owner) === owner;

export function WorkflowsView() {
  const { status, owner, trouble } = useSession().place.filters;
  const list = useList("/v1/workflows", "workflows", { status }, owner || trouble ? WHOLE : { firstRows: 200 });
  const isShown = (workflow: WorkflowSummary) => mayBelongTo(owner)(workflow) && (!trouble || isInTrouble(workflow));
  return (
    <>
      <Title text="Workflows" />
      <Filters>
        <OwnerFilter />
        <Choice name="status" label="Status" options={STATUSES} />
        <Choice name="trouble" label="Show" unset="All workflows" options={[["true", "Those in trouble"]]} />
      </Filters>
      <Answered to={list}>
        {({ workflows, caveats }) => (
          <>
            <Caveats of={caveats} />
            <WorkflowTable workflows={workflows.filter(isShown)} list={list} />
          </>
        )}
      </Answered>
    </>
  );
}
