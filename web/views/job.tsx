import { isFinal, type Job, type Run, type StateChange, UNNAMED_SITE } from "../../lib/core/job.ts";
import type { JobDetail } from "../../lib/questions/jobs.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { link, type Place } from "../data/place.ts";
import { dateTime, duration, figure, NONE } from "../format.ts";
import { machineLink, siteLink } from "../links.ts";
import { Answered, Facts, Section, Title, toneOf } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { WaitRange } from "../parts/forecast.tsx";
import { Text } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";
import { type Lane, Timeline } from "../parts/timeline.tsx";
import { exitOf, JobState, rowLink } from "./jobs.tsx";

const run = columnsOf<Run>();
const RUN_COLUMNS = [
  run.time("Start", ({ start }) => start),
  run.duration("Lasted", ({ end, seconds }) => (end === null ? null : seconds)),
  run.badge("Outcome", ({ outcome }) => outcome),
  run.text("Exit", exitOf),
  run.link(
    "Site",
    ({ site }) => site,
    (_, name) => siteLink(name),
  ),
  run.link(
    "Machine",
    ({ machine }) => machine,
    ({ site }, name) => machineLink(name, site ?? UNNAMED_SITE),
  ),
  run.duration("Waited", ({ waitedSeconds }) => waitedSeconds),
  run.prose("Reason", ({ reason }) => reason),
];

const change = columnsOf<StateChange>();
const CHANGE_COLUMNS = [change.time("Time", ({ at }) => at), change.badge("State", ({ state }) => state)];

/** More than this many would be thinner than a pixel. */
const SPANS_DRAWN = 1000;

function lanesOf({ changes, runs, state }: Job): Lane[] {
  const states = changes.flatMap(({ state, at }, index) =>
    isFinal(state) ? [] : [{ what: state, tone: toneOf(state), from: at, to: changes[index + 1]?.at ?? null }],
  );
  const outcomes = runs.flatMap(({ start, end, outcome }, index) => {
    const goesOn = state === "Running" && index === runs.length - 1;
    const [what, tone] = [outcome ? `run ${outcome}` : "Running", toneOf(outcome ?? "Running")];
    return start === null || (end === null && !goesOn) ? [] : [{ what, tone, from: start, to: end }];
  });
  return [
    { label: "State", spans: states.slice(-SPANS_DRAWN) },
    { label: "Runs", spans: outcomes.slice(-SPANS_DRAWN / 2) },
  ];
}

function usedOf(used: number | null, requested: number | null, format: (amount: number) => string): string | null {
  const parts = [used !== null && `${format(used)} used`, requested !== null && `${format(requested)} requested`];
  return parts.filter(Boolean).join(", ") || null;
}

function ExpectedWait({ host, system, id }: Job) {
  const { answer } = useAnswer("/v1/forecast", { host, system, job: id });
  return answer ? <WaitRange {...answer} /> : <span>{NONE}</span>;
}

/** `sameId` is oldest first. */
function meantJob<T extends Job>(sameId: T[], { at, was }: Place["filters"]): T | undefined {
  if (at)
    return sameId.findLast((job) => (job.submitted ?? job.changes[0]?.at ?? job.since) <= Number(at)) ?? sameId[0];
  const hasFailed = ({ runs }: Job) => runs.some(({ outcome }) => outcome === "failed" || outcome === "requeued");
  return was
    ? sameId.findLast((job) => (was === "held" ? job.changes.some(({ state }) => state === "Held") : hasFailed(job)))
    : undefined;
}

function Details({ newest }: { newest: JobDetail }) {
  const { place, source, now } = useSession();
  const sameId = [...newest.earlier, newest];
  const job = meantJob(sameId, place.filters) ?? newest;
  const waits = job.state === "Wait" || job.state === "Idle";
  const others = sameId
    .filter((other) => other !== job)
    .map((other) => (
      <p key={other.since}>
        <a href={rowLink(other)}>Submitted {dateTime(other.submitted)}</a> <JobState job={other} />
      </p>
    ));
  const time = (at: number | null) => at !== null && dateTime(at);
  const timeIn = (goesOn: boolean, seconds: number) =>
    goesOn ? `${duration(seconds + Math.max(0, now - job.since))} so far` : duration(seconds);
  return (
    <>
      <Facts
        of={[
          ["State", <JobState key="state" job={job} />],
          ["Since", dateTime(job.since)],
          ["Exit", exitOf(job)],
          ["Waits for", waits && job.waitReason],
          ["Scheduler's estimated start", waits && time(job.estimatedStart)],
          ["Expected wait", waits && job === newest && !source.snapshot && <ExpectedWait key="wait" {...job} />],
          ["Host", job.host],
          ["User", job.user],
          ["Group", job.group],
          ["Account", job.account],
          ["Name", job.name],
          ["DAG node", job.dagNode],
          ["Queue", job.queue],
          ["Submitted", time(job.submitted)],
          ["Ended", time(job.ended)],
          ["Queued for", timeIn(waits, job.queuedSeconds)],
          ["Ran for", timeIn(job.state === "Running", job.runningSeconds)],
          ["Held for", (job.heldSeconds > 0 || job.state === "Held") && timeIn(job.state === "Held", job.heldSeconds)],
          ["Memory", usedOf(job.memoryUsedMb, job.memoryRequestedMb, (megabytes) => `${figure(megabytes)} MB`)],
          ["Cores", usedOf(job.cpusUsed, job.cpusRequested, (cores) => String(Number(cores.toFixed(2))))],
          ["GPUs", job.gpusRequested || null],
          ["Logs", job.files.join(", ")],
          ["Other jobs with this id", others.length > 0 && others],
        ]}
      />
      {job.holdReason && (
        <Section
          title={job.state === "Held" ? "Why it is held" : "Why it was last held"}
          note={job.holdCode !== null && `Hold code ${job.holdCode}`}
        >
          <Text label="Hold reason">{job.holdReason}</Text>
        </Section>
      )}
      <Section title="Timeline" note={job.changes.length > SPANS_DRAWN && "Its latest part."}>
        <Timeline lanes={lanesOf(job)} />
      </Section>
      <Section title="Runs">
        <Table name="runs" rows={job.runs} columns={RUN_COLUMNS} shownAtFirst={20} empty="It has not started." />
      </Section>
      <Section title="State changes">
        <Table
          name="states"
          rows={job.changes}
          columns={CHANGE_COLUMNS}
          shownAtFirst={20}
          empty="Its log gives none."
        />
      </Section>
    </>
  );
}

export function JobView({ host, system, id }: { host: string; system: string; id: string }) {
  const job = useAnswer("/v1/jobs/{host}/{system}/{id}", { host, system, id });
  return (
    <>
      <Title text={`Job ${id}`} trail={[["Jobs", link("/jobs")]]} />
      <Answered to={job}>
        {(answer) => (
          <>
            <Caveats of={answer.caveats} />
            <Details newest={answer} />
          </>
        )}
      </Answered>
    </>
  );
}
