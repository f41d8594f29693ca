import type { ComponentChildren } from "preact";
import { type Asked, useAnswer, useList, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { ago, plural, words } from "../format.ts";
import { findingLink, type Href, workflowLink } from "../links.ts";
import { Answered, Badge, Empty, Section, Title } from "../parts/blocks.tsx";
import { FindingList, toneOfKind, useFindings } from "./findings.tsx";
import { StateTiles } from "./states.tsx";
import { TaskTable } from "./tasks.tsx";
import { WorkflowTable } from "./workflows.tsx";

const SHOWN = 5;
const SILENT_SECONDS = 24 * 3600;

/** A check that failed is shown, so that a quiet page is never a broken one. */
function Trouble<T>({
  title,
  to,
  any,
  children,
}: {
  title: string;
  to: Asked<T>;
  any(answer: T): boolean;
  children(answer: T): ComponentChildren;
}) {
  if (!to.error && !(to.answer && any(to.answer))) return null;
  return (
    <Section title={title}>
      <Answered to={to}>{children}</Answered>
    </Section>
  );
}

export function AttentionView() {
  const { now, source } = useSession();
  const report = useAnswer("/v1/report", {});
  const tasks = useList("/v1/tasks", "tasks", { attention: "true" });
  const workflows = useList("/v1/workflows", "workflows", { status: "failed" });
  const running = useList("/v1/workflows", "workflows", { status: "running" });
  const stuck = running.answer?.workflows.filter(({ failed, counts }) => failed + counts.Held > 0) ?? [];
  const diagnosis = useFindings();
  // A black hole wastes few hours, as it fails each job at once, so it may rank far down.
  const holes = diagnosis.answer?.findings.filter(({ kind }) => kind.startsWith("black-hole")) ?? [];
  const nodes = useAnswer("/v1/nodes", { state: "down", limit: 1 });
  const hosts = useList("/v1/hosts", "hosts", {});

  const silent = (source.snapshot ? [] : (hosts.answer?.hosts ?? [])).filter(
    ({ lastUpload }) => now - (lastUpload ?? now) > SILENT_SECONDS,
  );
  const notices: [text: string, href: Href][] = silent.map(({ host, lastUpload }) => [
    `${host} last uploaded ${ago(lastUpload ?? now, now)}`,
    link("/hosts", { host }),
  ]);
  for (const hole of holes.slice(0, SHOWN))
    notices.push([`${hole.subject} fails its jobs far more often than its peers`, findingLink(hole)]);
  for (const { host, id, name, failed, counts } of stuck.slice(0, SHOWN))
    notices.push([
      `Workflow ${name} is running with ${plural(failed + counts.Held, "node")} failed or held`,
      workflowLink(host, id),
    ]);
  if (nodes.answer?.nodesDown)
    notices.push([`${plural(nodes.answer.nodesDown, "PBS node")} down or offline`, link("/pbs", { state: "down" })]);
  for (const { host, message } of diagnosis.answer?.caveats ?? [])
    notices.push([host === null ? message : `${host}: ${message}`, link("/hosts", host === null ? {} : { host })]);
  const checks = [tasks, workflows, running, diagnosis, nodes, hosts];
  const found =
    notices.length || tasks.answer?.tasks.length || workflows.answer?.workflows.length || diagnosis.answer?.total;
  const others = {
    answer: notices,
    error: running.error ?? nodes.error ?? hosts.error,
    loading: false,
  };

  return (
    <>
      <Title text="What needs attention" />
      <Answered to={report}>
        {({ counts }) => Object.values(counts).some(Boolean) && <StateTiles counts={counts} />}
      </Answered>
      {checks.some(({ loading }) => loading) && report.answer && (
        <p class="loading" role="status">
          Checking…
        </p>
      )}
      {!found && checks.every(({ answer }) => answer) && (
        <Empty>
          {hosts.answer?.hosts.length
            ? "Nothing needs attention."
            : "No logs yet. On a submit host, run `jobtrail sync FOLDER --host NAME`."}
        </Empty>
      )}
      <Trouble
        title="Look into these"
        to={others.error ? { ...others, answer: null } : others}
        any={({ length }) => length > 0}
      >
        {(all) => (
          <ul class="notices">
            {all.map(([text, href]) => (
              <li key={text}>
                <a href={href}>{text}</a>
              </li>
            ))}
          </ul>
        )}
      </Trouble>
      <Trouble title="CRAB tasks" to={tasks} any={(answer) => answer.tasks.length > 0}>
        {(answer) => <TaskTable tasks={answer.tasks} list={tasks} shownAtFirst={SHOWN} />}
      </Trouble>
      <Trouble title="Failed workflows" to={workflows} any={(answer) => answer.workflows.length > 0}>
        {(answer) => <WorkflowTable workflows={answer.workflows} list={workflows} shownAtFirst={SHOWN} />}
      </Trouble>
      <Trouble title="Where time is lost" to={diagnosis} any={({ total }) => total > 0}>
        {({ findings, total, counts }) => (
          <>
            <p class="kinds">
              {Object.entries(counts).map(([kind, found]) => (
                <a key={kind} href={link("/findings", { kind })}>
                  <Badge state={found > 1 ? `${words(kind)} × ${found}` : words(kind)} tone={toneOfKind(kind)} />
                </a>
              ))}
            </p>
            <FindingList findings={findings.slice(0, SHOWN)} />
            <a href={link("/findings")}>See all findings ({total})</a>
          </>
        )}
      </Trouble>
    </>
  );
}
