import { JOB_STATES, type JobRow } from "../../lib/core/job.ts";
import { orNull } from "../../lib/core/question.ts";
import { useAnswers, useList, useSession } from "../data/answers.ts";
import { count } from "../format.ts";
import { jobLink, machineLink } from "../links.ts";
import { Answered, Badge, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

export function exitOf({ exitCode, exitSignal }: Pick<JobRow, "exitCode" | "exitSignal">): string | null {
  return exitSignal !== null ? `signal ${exitSignal}` : exitCode === null ? null : String(exitCode);
}

export function JobState({ job }: { job: JobRow }) {
  const failed = job.state === "Completed" && (job.exitSignal !== null || (job.exitCode ?? 0) !== 0);
  return failed ? <Badge state="Completed, failed" tone="bad" /> : <Badge state={job.state} />;
}

/** A stretch counts once it has ended, so a job in its first has no figure yet. */
export function secondsIn(job: JobRow, what: "queued" | "running"): number | null {
  const goesOn = what === "running" ? job.state === "Running" : job.state === "Wait" || job.state === "Idle";
  return job[`${what}Seconds`] || (goesOn ? null : 0);
}

const column = columnsOf<JobRow>();
const COLUMNS = [
  column.link("Job", ({ id }) => id, jobLink),
  column.text("Host", ({ host }) => host),
  { ...column.text("State", ({ state }) => state), show: (job: JobRow) => <JobState job={job} /> },
  column.time("Since", ({ since }) => since),
  column.text("Exit", exitOf),
  column.number("Starts", ({ starts }) => starts),
  column.duration("Queued", (job) => secondsIn(job, "queued")),
  column.duration("Ran", (job) => secondsIn(job, "running")),
  column.text("Site", ({ site }) => site),
  column.link(
    "Machine",
    ({ machine }) => machine,
    (_, name) => machineLink(name),
  ),
  column.text("User", ({ user }) => user),
];
const HOLD_REASON = column.prose("Hold reason", ({ holdReason }) => holdReason);

/** No index has ids alone, so this asks for it on each host. */
function JobsWithId({ id }: { id: string }) {
  const found = useAnswers(id, async (get) => {
    const jobs: JobRow[] = [];
    for (const { host } of (await get("/v1/hosts", { limit: 1000 })).hosts) {
      const ask = (system: string) => get("/v1/jobs/{host}/{system}/{id}", { host, system, id });
      jobs.push(...(await Promise.all(JOB_SYSTEMS.map((system) => orNull(ask(system))))).filter((job) => job !== null));
    }
    return jobs;
  });
  const empty = "No job has that id. Give all of it, such as `4102.9` or `5233.pbs01`.";
  return <Answered to={found}>{(jobs) => <Table name="jobs" rows={jobs} columns={COLUMNS} empty={empty} />}</Answered>;
}

function MatchingJobs() {
  const { state, system, site, machine, user, path } = useSession().place.filters;
  const query = { state, system, site, machine, user, path, order: "desc" };
  const list = useList("/v1/jobs", "jobs", query);
  const columns = state === "Held" ? [...COLUMNS.slice(0, 4), HOLD_REASON, ...COLUMNS.slice(-3)] : COLUMNS;
  const empty = "No job matches. Names must match whole; try fewer filters.";
  return <Answered to={list}>{({ jobs }) => <Table name="jobs" rows={jobs} {...{ columns, list, empty }} />}</Answered>;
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
            This file lists {count(jobs.length)} of {count(jobCount)} jobs, the unfinished and the failed before others.
          </p>
        )}
      </Title>
      <Filters>
        <TextFilter name="id" label="Id" />
        {!id && (
          <>
            <Choice name="state" label="State" options={JOB_STATES} />
            <Choice name="system" label="System" options={JOB_SYSTEMS} />
            <TextFilter name="site" label="Site" />
            <TextFilter name="machine" label="Machine" />
            <TextFilter name="user" label="User" />
            <TextFilter name="path" label="Log's path starts with" />
          </>
        )}
      </Filters>
      {id ? <JobsWithId id={id} /> : <MatchingJobs />}
    </>
  );
}
