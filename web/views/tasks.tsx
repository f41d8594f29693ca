import { stateWords } from "../../lib/systems/crab/model/headline.ts";
import type { ListedTask, TaskList } from "../../lib/systems/crab/questions/tasks.ts";
import { type AskedList, useList, useSession } from "../data/answers.ts";
import { ago, contains } from "../format.ts";
import { taskLink } from "../links.ts";
import { Answered, Command, Prose, Section, Tiles, Title } from "../parts/blocks.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, TextFilter } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";
import { daysToResubmit, jobsOf, TaskProgress, TaskState } from "../parts/task-progress.tsx";

export function TaskTable({
  tasks,
  ...rest
}: {
  tasks: ListedTask[];
  list: AskedList<unknown>;
  shownAtFirst?: number;
}) {
  const { now } = useSession();
  const column = columnsOf<ListedTask>();
  const columns: Column<ListedTask>[] = [
    {
      ...column.link(
        "Task",
        ({ taskName }) => taskName,
        ({ host }, name) => taskLink(host, name),
      ),
      wraps: true,
    },
    { ...column.text("Host", ({ host }) => host), hidden: tasks.every(({ host }) => host === tasks[0]?.host) },
    {
      label: "State",
      value: (task) => [...new Set([stateWords(task), ...task.attention])].join(", "),
      show: (task) => <TaskState task={task} />,
    },
    {
      label: "Jobs finished",
      unit: "0 to 1",
      value(task) {
        const { finished, jobsTotal } = jobsOf(task);
        return jobsTotal ? finished / jobsTotal : null;
      },
      show: (task) => <TaskProgress task={task} />,
    },
    column.number("Failed", (task) => (jobsOf(task).jobsTotal ? jobsOf(task).failed : null)),
    column.number("Days to resubmit", daysToResubmit),
    { ...column.time("Reported", ({ reportedAt }) => reportedAt), show: ({ reportedAt }) => ago(reportedAt, now) },
    {
      ...column.prose("Next step", ({ nextStep }) => nextStep?.advice ?? null),
      show: ({ nextStep }) =>
        nextStep && (
          <>
            <Prose>{nextStep.advice}</Prose>
            <Command text={nextStep.command} />
          </>
        ),
    },
    { ...column.text("Next command", ({ nextStep }) => nextStep?.command ?? null), hidden: true },
  ];
  const empty = "No such tasks. They come from each project folder's `crab.log`, or the saved output of `crab status`.";
  return <Table name="tasks" rows={tasks} columns={columns} empty={empty} {...rest} />;
}

type ExitCode = Pick<TaskList["exitCodes"][number], "code" | "jobs" | "meaning" | "advice">;
const exit = columnsOf<ExitCode>();
export const EXIT_CODE_COLUMNS = [
  exit.text("Exit code", ({ code }) => code),
  exit.number("Jobs", ({ jobs }) => jobs),
  exit.prose("Meaning", ({ meaning }) => meaning),
  exit.prose("What to do", ({ advice }) => advice),
];

export function TasksView() {
  const { attention, name } = useSession().place.filters;
  const list = useList("/v1/tasks", "tasks", { attention }, { pageRows: 1000 });
  return (
    <>
      <Title text="CRAB tasks" />
      <Filters>
        <Choice name="attention" label="Show" unset="All tasks" options={[["true", "Those that need attention"]]} />
        <TextFilter name="name" label="Name contains" />
      </Filters>
      <Answered to={list}>
        {({ tasks, total, needAttention, counts, exitCodes }) => (
          <>
            <Tiles
              of={[
                { label: "tasks", value: total, tone: "quiet" },
                { label: "need attention", value: needAttention, tone: "bad" },
                { label: "in progress", value: counts.InProgress ?? 0, tone: "busy" },
                { label: "finished", value: counts.CrabFinished ?? 0, tone: "good" },
              ]}
            />
            <TaskTable tasks={tasks.filter(({ taskName }) => contains(taskName, name))} list={list} />
            {exitCodes.length > 0 && (
              <Section title="Exit codes across tasks">
                <Table<ExitCode> name="exit-codes" rows={exitCodes} columns={EXIT_CODE_COLUMNS} empty="" />
              </Section>
            )}
          </>
        )}
      </Answered>
    </>
  );
}
