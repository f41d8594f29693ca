import type { WorkflowSummary } from "../../lib/systems/pegasus/questions/answers.ts";
import { type AskedList, useList, useSession } from "../data/answers.ts";
import { count } from "../format.ts";
import { workflowLink } from "../links.ts";
import { Answered, Shares, Title } from "../parts/blocks.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters } from "../parts/filters.tsx";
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
      {count(succeeded)} of {count(total)}
    </>
  );
}

const column = columnsOf<WorkflowSummary>();
const COLUMNS: Column<WorkflowSummary>[] = [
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
  column.number("Failed", ({ failed }) => failed),
  column.number("Held", ({ counts }) => counts.Held),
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
  list: AskedList<unknown>;
  shownAtFirst?: number;
}) {
  const empty = "No such workflows. They come from a Pegasus or DAGMan submit directory.";
  return <Table name="workflows" rows={workflows} columns={COLUMNS} empty={empty} {...rest} />;
}

export function WorkflowsView() {
  const list = useList("/v1/workflows", "workflows", { status: useSession().place.filters.status });
  return (
    <>
      <Title text="Workflows" />
      <Filters>
        <Choice name="status" label="Status" options={STATUSES} />
      </Filters>
      <Answered to={list}>{({ workflows }) => <WorkflowTable workflows={workflows} list={list} />}</Answered>
    </>
  );
}
