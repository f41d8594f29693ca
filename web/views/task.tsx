import { finishInWords } from "../../lib/core/finish/outlook.ts";
import type { TaskDetail, TaskJobList } from "../../lib/systems/crab/questions/task.ts";
import { count } from "../../lib/util/wording.ts";
import { useAnswer, useOwnHost, useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { link } from "../data/place.ts";
import { ago, dateTime, figure, words } from "../format.ts";
import { taskJobsLink } from "../links.ts";
import { Answered, Facts, OutsideLink, Prose, Section, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { Chart } from "../parts/chart.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter } from "../parts/filters.tsx";
import { Command, Text } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";
import { daysToResubmit, TaskProgress, TaskState } from "../parts/task-progress.tsx";
import { EXIT_CODE_COLUMNS } from "./tasks.tsx";

const job = columnsOf<TaskJobList["jobs"][number]>();
const JOB_COLUMNS = [
  job.text("Job", ({ id }) => id),
  job.badge("State", ({ state }) => state),
  job.text("Site", ({ site }) => site),
  job.number("Retries", ({ retries }) => retries),
  job.duration("Ran", ({ wallSeconds }) => wallSeconds),
  job.text("Exit code", ({ exitCode }) => exitCode?.toString() ?? null),
  job.prose("Error", ({ error }) => error),
];

function TaskJobs({ name, counts }: { name: string; counts: Record<string, number> }) {
  const { state, exitCode, site } = useSession().place.filters;
  const list = useList("/v1/tasks/{name}/jobs", "jobs", { name, state, exitCode, site, ...useOwnHost() });
  return (
    <>
      <Filters>
        <Choice name="state" label="State" options={Object.keys(counts)} />
        <TextFilter name="exitCode" label="Failed with code" />
        <TextFilter name="site" label="Site" />
      </Filters>
      <Answered to={list}>
        {({ jobs }) => (
          <Table
            name="task-jobs"
            rows={jobs}
            columns={JOB_COLUMNS}
            list={list}
            shownAtFirst={20}
            empty="No job matches."
          />
        )}
      </Answered>
    </>
  );
}

const report = columnsOf<TaskDetail["history"][number]>();
const REPORT_COLUMNS = [
  report.time("Reported", ({ at }) => at),
  { ...report.text("Status", ({ status }) => status), show: ({ status }: { status: string }) => words(status) },
  report.number("Jobs", ({ jobsTotal }) => jobsTotal),
  report.number("Finished", ({ finished }) => finished),
  report.number("Failed", ({ failed }) => failed),
  report.number("Running", ({ running }) => running),
];

function History({ history }: Pick<TaskDetail, "history">) {
  const points = history.filter(({ jobsTotal }) => jobsTotal !== null);
  return (
    <Section title="History of reports">
      {points.length > 1 && (
        <Chart
          label="Finished, failed and running jobs at each report. The numbers follow as a table."
          times={points.map(({ at }) => at)}
          series={[
            { label: "Finished", tone: "good", values: points.map(({ finished }) => finished) },
            { label: "Failed", tone: "bad", values: points.map(({ failed }) => failed) },
            { label: "Running", tone: "busy", values: points.map(({ running }) => running) },
          ]}
        />
      )}
      <Table
        name="reports"
        rows={history.toReversed()}
        columns={REPORT_COLUMNS}
        shownAtFirst={5}
        empty="None has been read."
      />
    </Section>
  );
}

function Details({ task }: { task: TaskDetail }) {
  const { now } = useSession();
  const { nextStep, stale, jobDetails } = task;
  const daysLeft = daysToResubmit(task);
  const said = [
    task.failureReason,
    task.holdReason,
    ...task.warnings,
    ...task.errorMessages.map(({ code, message }) => `${code}: ${message}`),
  ];
  const quotes = [...new Set(said)].filter((text) => text !== null);
  return (
    <>
      {stale && (
        <p class="error">
          The query of {dateTime(stale.at)} failed, so this is the report before it. {stale.message}
        </p>
      )}
      {nextStep && (
        <Section title="Next step">
          <p>
            <Prose>{nextStep.advice}</Prose>
          </p>
          {nextStep.evidence.map((line) => (
            <p key={line} class="note">
              {line}
            </p>
          ))}
          <Command text={nextStep.command} />
        </Section>
      )}
      <Section title="Status">
        <Facts
          of={[
            ["State", <TaskState key="state" task={task} />],
            ["Jobs finished", <TaskProgress key="progress" task={task} />],
            [
              "Jobs",
              Object.entries(task.jobCounts).flatMap(([state, jobs], at) => [
                at > 0 && ", ",
                // The list of jobs can be from an older report.
                <a
                  key={state}
                  href={
                    jobDetails?.counts[state] === jobs ? taskJobsLink(task.host, task.taskName, { state }) : undefined
                  }
                >
                  {figure(jobs)} {state}
                </a>,
              ]),
            ],
            [
              "Finishes in",
              task.outlookReason
                ? `${task.finishAt ? finishInWords(task, now) : "No date"}. ${task.outlookReason}`
                : finishInWords(task, now),
            ],
            ["Dataset", task.dataset],
            ["Reported", `${dateTime(task.reportedAt)}, ${ago(task.reportedAt, now)}`],
            [
              "Resubmission",
              daysLeft !== null &&
                (daysLeft > 0 ? `possible for ${count(daysLeft, "more day")}` : "no longer possible"),
            ],
            ["On the server", task.statusOnServer],
            ["On the scheduler", task.statusOnScheduler],
            ["Owner", task.owner],
            ["Host", task.host],
            [
              "Help",
              task.helpUrl && (
                <OutsideLink key="help" url={task.helpUrl}>
                  Task page
                </OutsideLink>
              ),
            ],
            [
              "Monitoring",
              task.dashboardUrl && (
                <OutsideLink key="monitor" url={task.dashboardUrl}>
                  CRAB dashboard
                </OutsideLink>
              ),
            ],
          ]}
        />
      </Section>
      {task.exitCodes.length > 0 && (
        <Section title="Exit codes">
          <Table name="exit-codes" rows={task.exitCodes} columns={EXIT_CODE_COLUMNS} empty="" stacks />
        </Section>
      )}
      {quotes.length > 0 && (
        <Section title="What CRAB says">
          <Text label="Messages from CRAB">{quotes.join("\n\n")}</Text>
        </Section>
      )}
      <History history={task.history} />
      {jobDetails && (
        <Section title="Jobs" note={`As of ${dateTime(jobDetails.at)}.`}>
          <TaskJobs name={task.taskName} counts={jobDetails.counts} />
        </Section>
      )}
    </>
  );
}

export function TaskView({ name }: { name: string }) {
  const task = useAnswer("/v1/tasks/{name}", { name, ...useOwnHost() });
  return (
    <>
      <Title text={name} trail={[["CRAB tasks", link("/tasks")]]} />
      <Answered to={task}>
        {(answer) => (
          <>
            <Caveats of={answer.caveats} />
            <Details task={answer} />
          </>
        )}
      </Answered>
    </>
  );
}
