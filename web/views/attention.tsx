import type { Finding } from "../../lib/core/finding.ts";
import { count } from "../../lib/util/wording.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { useList, WHOLE } from "../data/lists.ts";
import { link } from "../data/place.ts";
import { ago, figure, words } from "../format.ts";
import { findingLink, type Href, jobsLink } from "../links.ts";
import { Badge, Empty, Failure, Section, Title, type Tone } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { Filters, OwnerFilter } from "../parts/filters.tsx";
import { concerns, lostInWords, toneOfKind, useFindings } from "./findings.tsx";
import { Production } from "./production.tsx";
import { StateTiles } from "./states.tsx";
import { TaskTable } from "./tasks.tsx";
import { isInTrouble, mayBelongTo, WorkflowTable } from "./workflows.tsx";

const SHOWN = 3;
const SILENT_SECONDS = 24 * 3600;

interface ToDo {
  subject: string;
  href: Href;
  what: string;
  tone: Tone;
}

function counted(amount: number | undefined, noun: string, href: Href, what: string, tone: Tone = "bad"): ToDo[] {
  return amount ? [{ subject: count(amount, noun), href, what, tone }] : [];
}

/** A black hole wastes few hours, as it fails each job at once, so it may rank far down among the findings. */
function blackHoles(findings: Finding[], kind: string, noun: string): ToDo[] {
  const holes = findings.filter((finding) => finding.kind === kind);
  const what = "failing jobs far more often than others";
  if (holes.length > 2) return counted(holes.length, noun, link("/findings", { kind }), what);
  return holes.map((hole) => ({ subject: hole.subject, href: findingLink(hole), what, tone: "bad" }));
}

function Costliest({ findings }: { findings: Finding[] }) {
  return (
    <Section title="Where most time is lost">
      <ol class="lines">
        {findings.slice(0, SHOWN).map((finding) => (
          <li key={finding.key} class={toneOfKind(finding.kind)}>
            <a href={findingLink(finding) ?? link("/findings", { kind: finding.kind, subject: finding.subject })}>
              {finding.subject}
            </a>
            <Badge state={words(finding.kind)} tone={toneOfKind(finding.kind)} />
            <span class="aside">{lostInWords(finding)}</span>
          </li>
        ))}
      </ol>
      <p>
        Evidence and advice: <a href={link("/findings")}>{count(findings.length, "finding")}</a>
      </p>
    </Section>
  );
}

export function AttentionView() {
  const { now, source, place } = useSession();
  const { owner } = place.filters;
  const tasks = useList("/v1/tasks", "tasks", { attention: true, owner }, { firstRows: 20 });
  const crab = useAnswer("/v1/tasks", { owner, limit: 1 });
  const report = useAnswer("/v1/report", { user: owner });
  const failed = useList("/v1/workflows", "workflows", { status: "failed" }, WHOLE);
  const running = useList("/v1/workflows", "workflows", { status: "running" }, WHOLE);
  const diagnosis = useFindings();
  const nodes = useAnswer("/v1/nodes", { state: "down", limit: 1 });
  const hosts = useList("/v1/hosts", "hosts", {}, WHOLE);

  const workflows = [failed, running]
    .flatMap(({ answer }) => answer?.workflows ?? [])
    .filter(mayBelongTo(owner))
    .filter(isInTrouble);
  const findings = diagnosis.answer?.findings.filter((finding) => concerns(owner, finding)) ?? [];
  const silent = (source.snapshot ? [] : (hosts.answer?.hosts ?? [])).filter(
    ({ lastUpload }) => now - (lastUpload ?? now) > SILENT_SECONDS,
  );
  const held = report.answer?.counts.Held;
  const toDo: ToDo[] = [
    ...counted(tasks.answer?.total, "CRAB task", link("/tasks", { attention: true }), "in need of a next step"),
    ...counted(
      workflows.length,
      "workflow",
      link("/workflows", { trouble: true }),
      "failed, or with failed or held nodes",
    ),
    ...(crab.answer?.badSites ?? []).map(
      ({ site, failed, ended }): ToDo => ({
        subject: site,
        href: link("/tasks"),
        what: `failed ${figure(failed)} of ${count(ended, "CRAB job")}`,
        tone: "bad",
      }),
    ),
    ...blackHoles(findings, "black-hole-site", "site"),
    ...blackHoles(findings, "black-hole", "machine"),
    ...counted(held, "job", jobsLink({ state: "Held", user: owner }, held), "held", "lost"),
    ...counted(
      nodes.answer?.nodesDown,
      "PBS node",
      link("/queues", { state: "down", show: "nodes" }),
      "down or offline",
      "lost",
    ),
    ...silent.map(
      ({ host, lastUpload }): ToDo => ({
        subject: host,
        href: link("/hosts", { host }),
        what: `last uploaded ${ago(lastUpload ?? now, now)}`,
        tone: "lost",
      }),
    ),
  ];
  const checks = [tasks, crab, report, failed, running, diagnosis, nodes, hosts];
  // A check that failed is shown, so that a quiet page is never a broken one.
  const error = checks.find(({ answer, error }) => error && !answer)?.error;

  return (
    <>
      <div class="title-row">
        <Title text="What needs attention" />
        <Filters>
          <OwnerFilter />
        </Filters>
      </div>
      <Production crab={crab.answer?.summary} />
      <Section title="To do">
        {error && <Failure error={error}>Some checks could not be made.</Failure>}
        <ul class="lines">
          {toDo.map(({ subject, href, what, tone }) => (
            <li key={subject + what} class={tone}>
              <a href={href}>{subject}</a> {what}
            </li>
          ))}
        </ul>
        {checks.some(({ loading }) => loading) && (
          <p class="loading" role="status">
            Checking…
          </p>
        )}
        {toDo.length === 0 && checks.every(({ answer, error }) => answer && !error) && (
          <Empty>
            {hosts.answer?.hosts.length
              ? "No task, workflow, machine or host needs a person."
              : "No logs yet. On a submit host, run `jobtrail sync FOLDER --host NAME`."}
          </Empty>
        )}
      </Section>
      {tasks.answer?.total ? (
        <Section title="CRAB tasks, the most pressing first">
          <TaskTable tasks={tasks.answer.tasks} list={tasks} length={tasks.answer.total} shownAtFirst={SHOWN} />
        </Section>
      ) : null}
      {workflows.length > 0 && (
        <Section title="Workflows in trouble">
          <WorkflowTable workflows={workflows} shownAtFirst={SHOWN} />
        </Section>
      )}
      {findings.length > 0 && <Costliest findings={findings} />}
      {report.answer && (
        <Section title={owner ? `Jobs of ${owner}` : "Jobs"}>
          <Caveats of={report.answer.caveats} />
          <StateTiles counts={report.answer.counts} user={owner} />
        </Section>
      )}
    </>
  );
}
