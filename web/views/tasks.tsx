import { useState } from "preact/hooks";
import { finishInWords } from "../../lib/core/finish/outlook.ts";
import { stateWords, TASK_STATES } from "../../lib/systems/crab/model/headline.ts";
import type { ListedTask, TaskList } from "../../lib/systems/crab/questions/tasks.ts";
import { count } from "../../lib/util/wording.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import type { Rest } from "../data/lists.ts";
import { useList } from "../data/lists.ts";
import { link } from "../data/place.ts";
import type { ParamsAt } from "../data/source.ts";
import { ago, figure, percent } from "../format.ts";
import { taskLink } from "../links.ts";
import { Answered, Prose, Section, Tiles, Title } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters, LinkedFilters, OwnerFilter, TextFilter } from "../parts/filters.tsx";
import { Command, Text } from "../parts/log-text.tsx";
import { download, Table } from "../parts/table.tsx";
import { daysToResubmit, jobsOf, TaskProgress, TaskState } from "../parts/task-progress.tsx";

/** A glob has at most 300 characters, and a letter of either case takes four. */
const MOST_LETTERS = 70;

export function TaskTable({
  tasks,
  ...rest
}: {
  tasks: ListedTask[];
  list: Rest;
  length: number;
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
    { ...column.text("Owner", ({ owner }) => owner), hidden: true },
    { ...column.text("Dataset", ({ dataset }) => dataset), hidden: true },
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
      show: (task) => (
        <>
          <TaskProgress task={task} />
          {task.finishAt && <p class="aside">Done in {finishInWords(task, now)}</p>}
        </>
      ),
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
  return <Table name="tasks" rows={tasks} columns={columns} empty={empty} stacks {...rest} />;
}

type ExitCode = Pick<TaskList["exitCodes"][number], "code" | "jobs" | "meaning" | "advice">;
const exit = columnsOf<ExitCode>();
export const EXIT_CODE_COLUMNS = [
  exit.text("Exit code", ({ code }) => code),
  exit.number("Jobs", ({ jobs }) => jobs),
  exit.prose("Meaning", ({ meaning }) => meaning),
  exit.prose("What to do", ({ advice }) => advice),
];

/** Plain text may stand anywhere in a name, in either case. */
function globOf(text?: string): string | undefined {
  if (!text || /[*?[{]/.test(text)) return text;
  const eitherCase = text.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
  return `*${text.length > MOST_LETTERS ? text : eitherCase}*`;
}

function Script({ query }: { query: ParamsAt<"/v1/tasks"> }) {
  return (
    <Answered to={useAnswer("/v1/tasks", { ...query, commands: true, limit: 1 })}>
      {({ script = "" }) => (
        <>
          <Text label="Script of next steps">{script}</Text>
          <button type="button" onClick={() => download("next-steps.sh", [script])}>
            Save the script
          </button>
        </>
      )}
    </Answered>
  );
}

type Group = NonNullable<TaskList["groups"]>[number];
const group = columnsOf<Group>();
const GROUP_COLUMNS = [
  group.prose("Name", ({ name }) => name),
  group.number("Tasks", ({ tasks }) => tasks),
  group.number("Blocked", ({ tasksBlocked }) => tasksBlocked),
  group.number("Jobs", ({ jobsTotal }) => jobsTotal),
  group.number("Finished", ({ jobsFinished }) => jobsFinished),
  group.number("Failed", ({ jobsFailed }) => jobsFailed),
  group.share("Progress", ({ progress }) => progress),
];

export function TasksView() {
  const { attention, name, owner, state, status, by } = useSession().place.filters;
  const query = { attention, name: globOf(name), owner, state, status };
  const list = useList("/v1/tasks", "tasks", { ...query, by }, { firstRows: 100 });
  const [wantsScript, setWantsScript] = useState(false);
  const narrowed = (filters: object) => link("/tasks", { ...query, name, ...filters });
  return (
    <>
      <Title text="CRAB tasks" />
      <Filters>
        <OwnerFilter />
        <TextFilter name="name" label="Name contains" />
        <Choice name="attention" label="Show" unset="All tasks" options={[["true", "Those that need attention"]]} />
        <Choice name="state" label="State" options={TASK_STATES} />
        <Choice name="by" label="Sum by" unset="nothing" options={["dataset", "owner"]} />
        <LinkedFilters labels={{ status: "Status" }} />
      </Filters>
      <Answered to={list}>
        {({ tasks, total, needAttention, counts, exitCodes, summary, groups, badSites, caveats }) => (
          <>
            <Caveats of={caveats} />
            <Tiles
              of={[
                { label: "tasks", value: total, tone: "quiet" },
                { label: "need attention", value: needAttention, tone: "bad", href: narrowed({ attention: true }) },
                {
                  label: "in progress",
                  value: counts.InProgress ?? 0,
                  tone: "busy",
                  href: narrowed({ status: "InProgress" }),
                },
                {
                  label: "finished",
                  value: counts.CrabFinished ?? 0,
                  tone: "good",
                  href: narrowed({ status: "CrabFinished" }),
                },
                {
                  label: `of ${count(summary.jobsTotal, "job")} finished`,
                  value: percent(summary.progress),
                  tone: "good",
                },
                { label: "jobs failed", value: summary.jobsFailed, tone: "bad" },
              ]}
            />
            {badSites.map(({ site, failed, ended, failedElsewhere, endedElsewhere }) => (
              <p key={site} class="error">
                At {site}, {figure(failed)} of {count(ended, "job")} failed, against{" "}
                {percent(failedElsewhere / endedElsewhere)} elsewhere.
              </p>
            ))}
            {groups && (
              <Table
                name="groups"
                rows={groups}
                columns={GROUP_COLUMNS}
                total={{ name: "Total", ...summary }}
                empty=""
              />
            )}
            {needAttention > 0 && (
              <details class="script" onToggle={({ currentTarget }) => setWantsScript(currentTarget.open)}>
                <summary>All next steps as one script</summary>
                {wantsScript && <Script query={query} />}
              </details>
            )}
            <TaskTable tasks={tasks} list={list} length={total} shownAtFirst={20} />
            {exitCodes.length > 0 && (
              <Section title="Exit codes of these tasks">
                <Table<ExitCode> name="exit-codes" rows={exitCodes} columns={EXIT_CODE_COLUMNS} empty="" stacks />
              </Section>
            )}
          </>
        )}
      </Answered>
    </>
  );
}
