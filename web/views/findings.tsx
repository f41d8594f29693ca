import { FINDING_KINDS, type Finding } from "../../lib/core/finding.ts";
import type { Diagnosis } from "../../lib/questions/diagnosis/diagnose.ts";
import { count } from "../../lib/util/wording.ts";
import { useRemembered, useSession } from "../data/answers.ts";
import { useList, WHOLE } from "../data/lists.ts";
import { contains, decimal, figure, utcDate, words } from "../format.ts";
import { findingLink, jobLink, nodeLink } from "../links.ts";
import { Answered, Badge, Empty, Prose, Section, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, OwnerFilter, TextFilter } from "../parts/filters.tsx";
import { Command } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";

const EXPLAINED = 10;

/** A finding that names nobody, such as a bad machine, concerns everyone. */
export function concerns(owner: string | undefined, { system, subject, user }: Finding): boolean {
  if (!owner) return true;
  return system === "crab" && subject.includes(":") ? subject.includes(`:${owner}_`) : (user || owner) === owner;
}

export function useFindings(filters: { system?: string; kind?: string } = {}) {
  return useList("/v1/diagnosis", "findings", filters, WHOLE);
}

function Sample({ finding: { kind, host, system, workflow }, id }: { finding: Finding; id: string }) {
  if (system === "crab") return <span>job {id}</span>;
  const was = kind === "held" ? kind : toneOfKind(kind) === "bad" ? "failed" : undefined;
  return (
    <a href={system === "pegasus" ? nodeLink(host, String(workflow), id) : jobLink({ host, system, id, was })}>{id}</a>
  );
}

export function lostInWords({ coreHoursLost }: Finding): string {
  return coreHoursLost > 0 ? `${(coreHoursLost < 100 ? decimal : figure)(coreHoursLost)} core-hours lost` : "";
}

export const toneOfKind = (kind: string) => (/black-hole|fail|badput/.test(kind) ? "bad" : "lost");

function FindingList({ findings, level: Heading = "h3" }: { findings: readonly Finding[]; level?: "h2" | "h3" }) {
  if (findings.length === 0) return null;
  return (
    <ol class="cards">
      {findings.map((finding) => {
        const { key, kind, subject, summary, advice, sampleJobs, command, jobs } = finding;
        return (
          <li key={key}>
            <div class="head">
              <Heading>
                <a href={findingLink(finding)}>{subject}</a>
              </Heading>
              <Badge state={words(kind)} tone={toneOfKind(kind)} />
              <span class="aside">{lostInWords(finding)}</span>
            </div>
            <p>{summary}</p>
            <p class="advice">
              <Prose>{advice}</Prose>
            </p>
            {typeof command === "string" && <Command text={command} />}
            {sampleJobs.length > 0 && (
              <p class="samples">
                {kind === "held" && Number(jobs) > 0 && (
                  <a href={findingLink(finding)}>{count(Number(jobs), "job")} held</a>
                )}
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
  { ...column.link("Subject", ({ subject }) => subject, findingLink), wraps: true },
  column.text("Kind", ({ kind }) => kind),
  column.text("Host", ({ host }) => host),
  column.number("Core-hours lost", ({ coreHoursLost }) => coreHoursLost, decimal),
  column.number("Hours lost", ({ hoursLost }) => hoursLost, decimal),
  column.prose("Evidence", ({ summary }) => summary),
  { ...column.prose("Advice", ({ advice }) => advice), hidden: true },
];

/** What the diagnosis says of the site or the machine on show, if anything. */
export function FindingsAbout({ subject, isAbout }: { subject: string; isAbout(finding: Finding): boolean }) {
  return (
    <Answered to={useFindings()}>
      {({ findings }) => (
        <FindingList findings={findings.filter((each) => each.subject === subject && isAbout(each))} level="h2" />
      )}
    </Answered>
  );
}

const days = ({ system, from, to }: Diagnosis["windows"][number]) => `${system} ${utcDate(from)} to ${utcDate(to - 1)}`;

export function FindingsView() {
  const { system, kind, subject = "", owner } = useSession().place.filters;
  const [explained = EXPLAINED, explain] = useRemembered<number>(JSON.stringify(["findings", system, kind, subject]));
  const diagnosis = useFindings({ system, kind });
  const findings =
    diagnosis.answer?.findings.filter((finding) => contains(finding.subject, subject) && concerns(owner, finding)) ??
    [];
  const empty =
    system || kind || subject || owner
      ? "No finding matches. The trouble may be over; try fewer filters."
      : "Nothing looks wrong in the last week of logs.";
  return (
    <>
      <Title text="Findings" />
      <Filters>
        <Choice name="system" label="System" options={SYSTEM_NAMES} />
        <Choice name="kind" label="Kind" options={FINDING_KINDS.map((kind) => [kind, words(kind)] as const)} />
        <TextFilter name="subject" label="Subject contains" />
        <OwnerFilter />
      </Filters>
      <Caveats of={diagnosis.answer?.caveats ?? []} />
      <Answered to={diagnosis}>
        {({ windows }) =>
          findings.length === 0 ? (
            <Empty>{empty}</Empty>
          ) : (
            <>
              <Section
                title="Most core-hours lost first"
                note={windows.length > 0 && `Days examined (UTC): ${windows.map(days).join("; ")}.`}
              >
                <FindingList findings={findings.slice(0, explained)} />
                {findings.length > explained && (
                  <p class="below">
                    <span>
                      {figure(explained)} of {count(findings.length, "finding")}
                    </span>
                    <button type="button" onClick={() => explain(2 * explained)}>
                      Show more
                    </button>
                  </p>
                )}
              </Section>
              <Section title="All of them as a table">
                <Table
                  name="findings"
                  rows={findings}
                  keyOf={({ key }) => key}
                  columns={COLUMNS}
                  list={diagnosis}
                  shownAtFirst={5}
                  empty=""
                />
              </Section>
            </>
          )
        }
      </Answered>
    </>
  );
}
