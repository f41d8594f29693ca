import { FINDING_KINDS, type Finding } from "../../lib/core/finding.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import { useList, useSession } from "../data/answers.ts";
import { contains, decimal, utcDate, words } from "../format.ts";
import { findingLink, jobLink, nodeLink } from "../links.ts";
import { Answered, Badge, Command, Empty, Prose, Section, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

const EXPLAINED = 30;

export function useFindings(filters: { system?: string; kind?: string } = {}) {
  return useList("/v1/diagnosis", "findings", filters, { pageRows: 1000 });
}

function Sample({ finding: { host, system, workflow }, id }: { finding: Finding; id: string }) {
  if (system === "crab") return <span>{id}</span>;
  return <a href={system === "pegasus" ? nodeLink(host, String(workflow), id) : jobLink({ host, system, id })}>{id}</a>;
}

export const toneOfKind = (kind: string) => (/black-hole|fail|badput/.test(kind) ? "bad" : "lost");

export function FindingList({
  findings,
  level: Heading = "h3",
}: {
  findings: readonly Finding[];
  level?: "h2" | "h3";
}) {
  if (findings.length === 0) return null;
  return (
    <ol class="cards">
      {findings.map((finding) => {
        const { key, kind, subject, hoursLost, summary, advice, sampleJobs, command } = finding;
        return (
          <li key={key}>
            <div class="head">
              <Heading>
                <a href={findingLink(finding)}>{subject}</a>
              </Heading>
              <Badge state={words(kind)} tone={toneOfKind(kind)} />
              {hoursLost > 0 && <span class="aside">{decimal(hoursLost)} hours lost</span>}
            </div>
            <p>{summary}</p>
            <p class="advice">
              <Prose>{advice}</Prose>
            </p>
            {typeof command === "string" && <Command text={command} />}
            {sampleJobs.length > 0 && (
              <p class="samples">
                For example:
                {sampleJobs.map((id) => (
                  <Sample key={id} finding={finding} id={id} />
                ))}
              </p>
            )}
          </li>
        );
      })}
    </ol>
  );
}

const column = columnsOf<Finding>();
const COLUMNS = [
  column.text("Kind", ({ kind }) => kind),
  { ...column.link("Subject", ({ subject }) => subject, findingLink), wraps: true },
  column.text("Host", ({ host }) => host),
  column.number("Hours lost", ({ hoursLost }) => hoursLost, decimal),
  column.prose("Evidence", ({ summary }) => summary),
  column.prose("Advice", ({ advice }) => advice),
];

/** What the diagnosis says of the site or the machine on show, if anything. */
export function FindingsAbout({ subject, isOfKind }: { subject: string; isOfKind(kind: string): boolean }) {
  return (
    <Answered to={useFindings()}>
      {({ findings }) => (
        <FindingList findings={findings.filter((each) => each.subject === subject && isOfKind(each.kind))} level="h2" />
      )}
    </Answered>
  );
}

const days = ({ system, from, to }: Diagnosis["windows"][number]) => `${system} ${utcDate(from)} to ${utcDate(to - 1)}`;

export function FindingsView() {
  const { system, kind, subject = "" } = useSession().place.filters;
  const diagnosis = useFindings({ system, kind });
  const findings = diagnosis.answer?.findings.filter((finding) => contains(finding.subject, subject)) ?? [];
  const empty =
    system || kind || subject
      ? "No finding matches. The trouble may be over; try fewer filters."
      : "Nothing looks wrong in the last week of logs.";
  return (
    <>
      <Title text="Findings" />
      <Filters>
        <Choice name="system" label="System" options={SYSTEM_NAMES} />
        <Choice name="kind" label="Kind" options={FINDING_KINDS.map((kind) => [kind, words(kind)] as const)} />
        <TextFilter name="subject" label="Subject contains" />
      </Filters>
      <Answered to={diagnosis}>
        {({ windows }) =>
          findings.length === 0 ? (
            <Empty>{empty}</Empty>
          ) : (
            <>
              <Section
                title="Most hours lost first"
                note={windows.length > 0 && `Days examined: ${windows.map(days).join("; ")}.`}
              >
                <FindingList findings={findings.slice(0, EXPLAINED)} />
              </Section>
              <Section title="All of them as a table">
                <Table name="findings" rows={findings} columns={COLUMNS} list={diagnosis} shownAtFirst={5} empty="" />
              </Section>
            </>
          )
        }
      </Answered>
    </>
  );
}
