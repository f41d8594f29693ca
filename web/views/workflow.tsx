import { finishInWords } from "../../lib/core/finish/outlook.ts";
import { JOB_STATES } from "../../lib/core/job.ts";
import { sumOf } from "../../lib/core/rows.ts";
import type { NodePage, WorkflowDetail } from "../../lib/systems/pegasus/questions/answers.ts";
import { useAnswer, useOwnHost, useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { link } from "../data/place.ts";
import { dateTime, duration, figure } from "../format.ts";
import { nodeLink, nodesLink, workflowLink } from "../links.ts";
import { attemptSpans } from "../parts/attempt-spans.ts";
import { Answered, Badge, Facts, Section, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters } from "../parts/filters.tsx";
import { Text } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { WorkflowProgress } from "./workflows.tsx";

type Node = NodePage["nodes"][number];

const LANES = 20;
const TROUBLES_EXPLAINED = 3;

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

function Nodes({ host, id, counts, failed }: WorkflowDetail) {
  const { state, outcome } = useSession().place.filters;
  const list = useList("/v1/workflows/{id}/nodes", "nodes", { id, host, state, outcome }, { firstRows: 100 });
  const inState = sumOf(JOB_STATES, (each) => (each === (state ?? each) ? counts[each] : 0));
  const length = outcome ? (outcome === "failed" && !state ? failed : undefined) : inState;
  const column = columnsOf<Node>();
  const columns = [
    column.link(
      "Node",
      ({ name }) => name,
      (_, name) => nodeLink(host, id, name),
    ),
    column.badge("State", ({ state, outcome }) => outcome ?? state),
    column.prose("Why", ({ trouble }) => trouble?.why ?? null),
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
        <Choice name="outcome" label="Outcome" options={["failed", "succeeded"]} />
      </Filters>
      <Answered to={list}>
        {({ nodes, next }) => (
          <>
            <Table
              name="nodes"
              rows={nodes}
              {...{ columns, list, length }}
              shownAtFirst={LANES}
              empty="No node matches."
            />
            {(nodes.length > LANES || next) && (
              <p class="note">The timeline shows the first {LANES} of these by name. Filter them to see others.</p>
            )}
            <Timeline lanes={lanesOf(nodes.slice(0, LANES))} />
          </>
        )}
      </Answered>
    </Section>
  );
}

function Troubles({ host, id, troubles }: WorkflowDetail) {
  return (
    <ol class="cards">
      {troubles.slice(0, TROUBLES_EXPLAINED).map(({ node, attempt, cause, why, machine, stderrTail, failedTasks }) => {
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
                <Text atEnd label={`The end of the standard error of ${node}`}>
                  {stderr}
                </Text>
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
  const { now } = useSession();
  const [failed, held] = [workflow.failed, workflow.counts.Held];
  const explained = Math.min(TROUBLES_EXPLAINED, workflow.troubles.length);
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
          [
            "Finishes in",
            workflow.status === "running" &&
              (workflow.finishAt ? finishInWords(workflow, now) : `No date. ${workflow.outlookReason ?? ""}`),
          ],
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
          <p class="samples">
            {failed + held > explained && `Here are ${explained} of ${figure(failed + held)}. See all:`}
            {failed > 0 && <a href={nodesLink(host, workflow.id, { outcome: "failed" })}>{figure(failed)} failed</a>}
            {held > 0 && <a href={nodesLink(host, workflow.id, { state: "Held" })}>{figure(held)} held</a>}
          </p>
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
      <Answered to={workflow}>
        {(answer) => (
          <>
            <Caveats of={answer.caveats} />
            <Details workflow={answer} />
          </>
        )}
      </Answered>
    </>
  );
}
