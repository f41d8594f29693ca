import { JOB_STATES } from "../../lib/core/job.ts";
import type { NodePage, WorkflowDetail } from "../../lib/systems/pegasus/questions/answers.ts";
import { useAnswer, useList, useOwnHost, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { dateTime, duration } from "../format.ts";
import { nodeLink, workflowLink } from "../links.ts";
import { attemptSpans } from "../parts/attempt-spans.ts";
import { Answered, Badge, Facts, Section, Text, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { WorkflowProgress } from "./workflows.tsx";

type Node = NodePage["nodes"][number];

const LANES = 100;

const breakdown = columnsOf<WorkflowDetail["statistics"]["sites"][number]>();
const breakdownColumns = (label: string) => [
  breakdown.text(label, ({ name }) => name),
  breakdown.number("Succeeded", ({ succeeded }) => succeeded),
  breakdown.number("Failed", ({ failed }) => failed),
  breakdown.number("Retries", ({ retries }) => retries),
  breakdown.duration("Mean", ({ meanSeconds }) => meanSeconds),
  breakdown.duration("Total", ({ totalSeconds }) => totalSeconds),
  breakdown.duration("In failed attempts", ({ badputSeconds }) => badputSeconds),
];

function Nodes({ host, id }: WorkflowDetail) {
  const list = useList("/v1/workflows/{id}/nodes", "nodes", { id, host, state: useSession().place.filters.state });
  const column = columnsOf<Node>();
  const columns = [
    column.link(
      "Node",
      ({ name }) => name,
      (_, name) => nodeLink(host, id, name),
    ),
    column.badge("State", ({ state }) => state),
    column.badge("Outcome", ({ outcome }) => outcome),
    column.number("Attempts", ({ attemptCount }) => attemptCount),
    column.text("Transformation", ({ transformation }) => transformation),
    column.text("Site", ({ site }) => site),
    column.time("Since", ({ since }) => since),
  ];
  const lanesOf = (nodes: Node[]) =>
    nodes
      .map(({ name, attempts }) => ({
        label: <a href={nodeLink(host, id, name)}>{name}</a>,
        spans: attempts.flatMap(attemptSpans),
      }))
      .filter(({ spans }) => spans.length > 0)
      .sort((a, b) => (a.spans[0]?.from ?? 0) - (b.spans[0]?.from ?? 0));
  return (
    <Section title="Nodes and their attempts">
      <Filters>
        <Choice name="state" label="State" options={JOB_STATES} />
      </Filters>
      <Answered to={list}>
        {({ nodes, next }) => (
          <>
            {(nodes.length > LANES || next) && (
              <p class="note">The timeline shows the first {LANES} nodes by name. Choose a state to see others.</p>
            )}
            <Timeline lanes={lanesOf(nodes.slice(0, LANES))} />
            <Table name="nodes" rows={nodes} columns={columns} list={list} empty="No node is in this state." />
          </>
        )}
      </Answered>
    </Section>
  );
}

function Troubles({ host, id, troubles }: WorkflowDetail) {
  return (
    <ol class="cards">
      {troubles.map(({ node, attempt, cause, why, machine, stderrTail, failedTasks }) => {
        const stderr = [...new Set([...failedTasks.map((task) => task.stderrTail), stderrTail])]
          .filter(Boolean)
          .join("\n");
        return (
          <li key={node}>
            <div class="head">
              <h3>
                <a href={nodeLink(host, id, node)}>{node}</a>
              </h3>
              <Badge state={cause === "held" ? "held" : "failed"} />
              <span class="aside">
                attempt {attempt}
                {machine && ` on ${machine}`}
              </span>
            </div>
            <p>{why}</p>
            {stderr && (
              <>
                <p class="note">The end of its standard error:</p>
                <Text label={`The end of the standard error of ${node}`}>{stderr}</Text>
              </>
            )}
          </li>
        );
      })}
    </ol>
  );
}

function Details({ workflow }: { workflow: WorkflowDetail }) {
  const { host, parent, children, statistics, started, ended, wallSeconds } = workflow;
  const related = (id: string, label: string) => (
    <a key={id} href={workflowLink(host, id)}>
      {label}
    </a>
  );
  return (
    <>
      {workflow.notices.map((notice) => (
        <p key={notice} class="note">
          {notice}
        </p>
      ))}
      <Facts
        of={[
          ["Status", <Badge key="status" state={workflow.status} />],
          ["Nodes succeeded", <WorkflowProgress key="progress" workflow={workflow} />],
          ["Retries", workflow.retries],
          ["Started", started !== null && dateTime(started)],
          ["Ended", ended !== null && dateTime(ended)],
          ["Wall time", wallSeconds !== null && duration(wallSeconds)],
          ["Job time × cores", duration(statistics.submitSideJobSeconds)],
          ["Of that in failed attempts", duration(statistics.submitSideBadputSeconds)],
          ["User", workflow.user],
          ["Host", host],
          ["DAG file", workflow.path],
          ["Part of", parent?.id && related(parent.id, parent.node)],
          ["Sub-workflows", children.length > 0 && children.flatMap(({ id, name }) => [related(id, name), " "])],
        ]}
      />
      {workflow.troubles.length > 0 && (
        <Section title="Failed and held nodes">
          <Troubles {...workflow} />
        </Section>
      )}
      <Nodes {...workflow} />
      <Section title="By transformation" note="Times are multiplied by cores.">
        <Table
          name="transformations"
          rows={statistics.transformations}
          columns={breakdownColumns("Transformation")}
          empty="Nothing has run yet."
        />
      </Section>
      <Section title="By site">
        <Table name="sites" rows={statistics.sites} columns={breakdownColumns("Site")} empty="Nothing has run yet." />
      </Section>
    </>
  );
}

export function WorkflowView({ id }: { id: string }) {
  const workflow = useAnswer("/v1/workflows/{id}", { id, ...useOwnHost(), limit: 1 });
  return (
    <>
      <Title text={workflow.answer?.name ?? "Workflow"} trail={[["Workflows", link("/workflows")]]} />
      <Answered to={workflow}>{(answer) => <Details workflow={answer} />}</Answered>
    </>
  );
}
