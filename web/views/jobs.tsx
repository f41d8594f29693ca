import { JOB_OUTCOMES, JOB_STATES, type JobRow, UNNAMED_SITE } from "../../lib/core/job.ts";
import { orNull } from "../../lib/core/question.ts";
import type { ListedJobRow } from "../../lib/questions/jobs.ts";
import { useAnswers, useOwnHost, useSession } from "../data/answers.ts";
import type { Rest } from "../data/lists.ts";
import { useList } from "../data/lists.ts";
import { windowOf } from "../data/window.ts";
import { figure } from "../format.ts";
import { jobLink, machineLink } from "../links.ts";
import { Answered, Badge, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, LinkedFilters, TextFilter, WindowChoice } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

export function exitOf({ exitCode, exitSignal }: Pick<JobRow, "exitCode" | "exitSignal">): string | null {
  return exitSignal !== null ? `signal ${exitSignal}` : exitCode === null ? null : String(exitCode);
}

/** `Completed` alone would hide that a job failed. */
const stateOf = ({ state, outcome }: ListedJobRow) => (outcome === "failed" ? "Failed" : state);

export function JobState({ job }: { job: ListedJobRow }) {
  return <Badge state={stateOf(job)} />;
}

export const rowLink = (job: JobRow) => jobLink({ ...job, at: job.submitted ?? job.since });

/** A stretch counts once it has ended, so a job in its first has no figure yet. */
function secondsIn(job: JobRow, what: "queued" | "running"): number | null {
  const goesOn = what === "running" ? job.state === "Running" : job.state === "Wait" || job.state === "Idle";
  return job[`${what}Seconds`] || (goesOn ? null : 0);
}

const column = columnsOf<ListedJobRow>();
const COLUMNS = [
  column.link("Job", ({ id }) => id, rowLink),
  column.badge("State", stateOf),
  column.time("Since", ({ since }) => since),
  column.text("Exit", exitOf),
  column.number("Starts", ({ starts }) => starts),
  column.duration("Queued", (job) => secondsIn(job, "queued")),
  column.duration("Ran", (job) => secondsIn(job, "running")),
  column.text("Site", ({ site }) => site),
  column.link(
    "Machine",
    ({ machine }) => machine,
    ({ site }, name) => machineLink(name, site ?? UNNAMED_SITE),
  ),
  column.text("User", ({ user }) => user),
  column.text("Host", ({ host }) => host),
];
const HOLD_REASON = column.prose("Hold reason", ({ holdReason }) => holdReason);
const WAIT_REASON = column.prose("Waits for", ({ waitReason }) => waitReason);
const EXPORTED = [
  ...(["system", "outcome", "group", "account", "queue", "name"] as const).map((field) =>
    column.text(
      field.replace(/./, (first) => first.toUpperCase()),
      (job) => job[field],
    ),
  ),
  column.time("Submitted", ({ submitted }) => submitted),
  column.number("Cores", ({ cpusRequested }) => cpusRequested),
  column.number("GPUs", ({ gpusRequested }) => gpusRequested),
  HOLD_REASON,
  WAIT_REASON,
];

function JobTable({ jobs, ...rest }: { jobs: ListedJobRow[]; empty: string; list?: Rest }) {
  const { state } = useSession().place.filters;
  const reason = state === "Held" ? HOLD_REASON : state && jobs.some((job) => job.waitReason) ? WAIT_REASON : null;
  const shown = reason ? [...COLUMNS.slice(0, 2), reason, ...COLUMNS.slice(2, 3), ...COLUMNS.slice(-4)] : COLUMNS;
  const others = [...COLUMNS, ...EXPORTED].filter((each) => !shown.includes(each));
  const columns = [...shown, ...others.map((each) => ({ ...each, hidden: true }))];
  const keyOf = ({ host, system, id, submitted }: JobRow) => [host, system, id, submitted].join();
  return <Table name="jobs" rows={jobs} {...{ columns, keyOf }} {...rest} />;
}

/** No index has ids alone, so this asks for it on each host. */
function JobsWithId({ id }: { id: string }) {
  const found = useAnswers(id, async (get) => {
    const jobs: ListedJobRow[] = [];
    for (const { host } of (await get("/v1/hosts", { limit: 1000 })).hosts) {
      const ask = (system: string) => get("/v1/jobs/{host}/{system}/{id}", { host, system, id });
      for (const job of await Promise.all(JOB_SYSTEMS.map((system) => orNull(ask(system)))))
        if (job) jobs.push(job, ...job.earlier.toReversed());
    }
    return jobs;
  });
  const empty = "No job has that id. Give all of it, such as `4102.9` or `5233.pbs01`.";
  return <Answered to={found}>{(jobs) => <JobTable {...{ jobs, empty }} />}</Answered>;
}

const TYPED = {
  user: "User",
  account: "Account",
  queue: "Queue",
  site: "Site",
  machine: "Machine",
  path: "Log's path starts with",
};
const LINKED = { group: "Group", holdReason: "Held for", holdCode: "Hold code", holdSubcode: "Subcode" };

function MatchingJobs() {
  const session = useSession();
  const { from: changedFrom, to: changedTo } = windowOf(session);
  const names = ["state", "outcome", "system", ...Object.keys({ ...TYPED, ...LINKED })];
  const filters = Object.fromEntries(names.map((name) => [name, session.place.filters[name]]));
  const list = useList("/v1/jobs", "jobs", { ...filters, ...useOwnHost(), changedFrom, changedTo, order: "desc" });
  const empty = "No job matches. Names must match whole; try fewer filters.";
  return (
    <Answered to={list}>
      {({ jobs, caveats }) => (
        <>
          <Caveats of={caveats} />
          <JobTable {...{ jobs, list, empty }} />
        </>
      )}
    </Answered>
  );
}

export function JobsView() {
  const { place, source } = useSession();
  const { id } = place.filters;
  const { jobs, jobCount = 0 } = source.snapshot ?? {};
  return (
    <>
      <Title text="Jobs">
        <p class="note">
          By host and system, highest id first. Queued and Ran leave out a stretch that is still going on.
        </p>
        {jobs && jobs.length < jobCount && (
          <p class="note">
            This file lists {figure(jobs.length)} of {figure(jobCount)} jobs, the unfinished and the failed before
            others.
          </p>
        )}
      </Title>
      <Filters>
        <TextFilter name="id" label="Id" />
        {!id && (
          <>
            <Choice name="state" label="State" options={JOB_STATES} />
            <Choice name="outcome" label="Outcome" options={JOB_OUTCOMES} />
            <Choice name="system" label="System" options={JOB_SYSTEMS} />
            <WindowChoice label="Ended or last changed" />
            {Object.entries(TYPED).map(([name, label]) => (
              <TextFilter key={name} {...{ name, label }} />
            ))}
            <LinkedFilters labels={{ on: "Host", ...LINKED }} />
          </>
        )}
      </Filters>
      {id ? <JobsWithId id={id} /> : <MatchingJobs />}
    </>
  );
}
