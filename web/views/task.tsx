import type { TaskDetail, TaskJobList } from "../../lib/systems/crab/questions/task.ts";
import { useAnswer, useList, useOwnHost, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { ago, count, dateTime, plural } from "../format.ts";
import { Answered, Command, Facts, OutsideLink, Prose, Section, Text, Title } from "../parts/blocks.tsx";
import { Chart } from "../parts/chart.tsx";
import { columnsOf } from "../parts/columns.tsx";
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

function TaskJobs({ name }: { name: string }) {
  const list = useList("/v1/tasks/{name}/jobs", "jobs", { name, ...useOwnHost() });
  return (
    <Answered to={list}>
      {({ jobs }) => (
        <Table name="task-jobs" rows={jobs} columns={JOB_COLUMNS} list={list} shownAtFirst={20} empty="None." />
      )}
    </Answered>
  );
}

function Progress({ history }: Pick<TaskDetail, "history">) {
  const points = history.filter(({ jobsTotal }) => jobsTotal !== null);
  if (points.length < 2) return null;
  return (
    <Section title="Jobs at each report">
      <Chart
        label="Finished, failed and running jobs at each report."
        times={points.map(({ at }) => at)}
        series={[
          { label: "Finished", tone: "good", values: points.map(({ finished }) => finished) },
          { label: "Failed", tone: "bad", values: points.map(({ failed }) => failed) },
          { label: "Running", tone: "busy", values: points.map(({ running }) => running) },
        ]}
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
      <Facts
        of={[
          ["State", <TaskState key="state" task={task} />],
          ["Jobs finished", <TaskProgress key="progress" task={task} />],
          [
            "Jobs",
            Object.entries(task.jobCounts)
              .map(([state, jobs]) => `${count(jobs)} ${state}`)
              .join(", "),
          ],
          ["Reported", `${dateTime(task.reportedAt)}, ${ago(task.reportedAt, now)}`],
          [
            "Resubmission",
            daysLeft !== null && (daysLeft > 0 ? `possible for ${plural(daysLeft, "more day")}` : "no longer possible"),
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
      {nextStep && (
        <Section title="Next step">
          <p>
            <Prose>{nextStep.advice}</Prose>
          </p>
          <Command text={nextStep.command} />
        </Section>
      )}
      {task.exitCodes.length > 0 && (
        <Section title="Exit codes">
          <Table name="exit-codes" rows={task.exitCodes} columns={EXIT_CODE_COLUMNS} empty="" />
        </Section>
      )}
      {quotes.length > 0 && (
        <Section title="What CRAB says">
          <Text label="Messages from CRAB">{quotes.join("\n\n")}</Text>
        </Section>
      )}
      <Progress history={task.history} />
      {jobDetails && (
        <Section title="Jobs" note={`As of ${dateTime(jobDetails.at)}.`}>
          <TaskJobs name={task.taskName} />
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
      <Answered to={task}>{(answer) => <Details task={answer} />}</Answered>
    </>
  );
}
