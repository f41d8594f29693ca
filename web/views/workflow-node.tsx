import type { NodeDetail } from "../../lib/systems/pegasus/questions/answers.ts";
import { useAnswer, useOwnHost, useSession } from "../data/answers.ts";
import { link } from "../data/place.ts";
import { duration } from "../format.ts";
import { jobLink, nodeLink, workflowLink } from "../links.ts";
import { attemptSpans } from "../parts/attempt-spans.ts";
import { Answered, Badge, Empty, Facts, Section, Title } from "../parts/blocks.tsx";
import { columnsOf } from "../parts/columns.tsx";
import { Text } from "../parts/log-text.tsx";
import { Table } from "../parts/table.tsx";
import { Timeline } from "../parts/timeline.tsx";

type Attempt = NonNullable<NodeDetail["attempt"]>;

const event = columnsOf<Attempt["events"][number]>();
const EVENT_COLUMNS = [
  event.time("Time", ({ at }) => at),
  event.text("State", ({ state }) => state),
  event.text("Code", ({ code }) => code?.toString() ?? null),
  event.prose("Reason", ({ reason }) => reason),
];

const task = columnsOf<Attempt["tasks"][number]>();
const TASK_COLUMNS = [
  task.text("Task", ({ number }) => String(number)),
  task.text("Transformation", ({ transformation }) => transformation),
  task.text("Exit code", ({ exitCode }) => exitCode?.toString() ?? null),
  task.duration("Ran", ({ durationSeconds }) => durationSeconds),
  task.duration("CPU", ({ cpuSeconds }) => cpuSeconds),
];

function Output({ title, captured }: { title: string; captured: Attempt["stdout"] }) {
  return (
    <Section title={title} note={captured?.truncated && "It was longer: 64 KB are kept."}>
      {captured?.text ? (
        <Text atEnd label={title}>
          {captured.text}
        </Text>
      ) : (
        <Empty>
          {captured ? "It is empty." : "That file is not among the logs. Add it with the rest of the submit directory."}
        </Empty>
      )}
    </Section>
  );
}

/** DAGMan names the job whether or not its own log was kept. */
function JobLink({ job, at }: { job: NonNullable<Attempt["job"]>; at: number }) {
  const { answer, loading } = useAnswer("/v1/jobs/{host}/{system}/{id}", job);
  if (answer) return <a href={jobLink({ ...job, at })}>{job.id}</a>;
  return <span class={loading ? "loading" : undefined}>{job.id}</span>;
}

function AttemptDetails({ attempt }: { attempt: Attempt }) {
  const { job, outcome, state, runSeconds, queueSeconds } = attempt;
  return (
    <>
      <Section title={`Attempt ${attempt.number}`}>
        <Facts
          of={[
            ["Outcome", <Badge key="outcome" state={outcome ?? state} />],
            ["Exit code", attempt.main?.exitCode],
            ["HTCondor job", job && <JobLink key="job" job={job} at={attempt.since} />],
            ["Site", attempt.site],
            ["Machine", attempt.machine],
            ["Queued for", queueSeconds !== null && duration(queueSeconds)],
            ["Ran for", runSeconds !== null && duration(runSeconds)],
            ["Executable", attempt.executable],
            ["Arguments", attempt.arguments],
            ["Directory", attempt.remoteDirectory],
          ]}
        />
      </Section>
      {attempt.tasks.length > 0 && (
        <Section title="Tasks" note={attempt.tasks.length < attempt.taskCount && `The first of ${attempt.taskCount}.`}>
          <Table name="tasks" rows={attempt.tasks} columns={TASK_COLUMNS} shownAtFirst={10} empty="" />
        </Section>
      )}
      <Output title="Standard error" captured={attempt.stderr} />
      <Output
        title={attempt.taskCount > 0 ? "Standard output and error of its tasks" : "Standard output"}
        captured={attempt.stdout}
      />
      <Section title="Events">
        <Table name="events" rows={attempt.events} columns={EVENT_COLUMNS} empty="Its log gives none." />
      </Section>
    </>
  );
}

export function WorkflowNodeView({ id, name }: { id: string; name: string }) {
  const { host = "" } = useOwnHost();
  const { attempt } = useSession().place.filters;
  const node = useAnswer("/v1/workflows/{id}/nodes/{name}", { id, name, host, attempt });
  return (
    <>
      <Title
        text={name}
        trail={[
          ["Workflows", link("/workflows")],
          ["Its workflow", workflowLink(host, id)],
        ]}
      />
      <Answered to={node}>
        {({ trouble, attempts, attemptCount, attempt, state, transformation, site }) => (
          <>
            {attempt && attempt.number < attemptCount ? (
              <p class="note">
                This is attempt {attempt.number} of {attemptCount}, and not the latest.
              </p>
            ) : (
              trouble && <p class="error">{trouble.why}</p>
            )}
            <Timeline
              lanes={attempts.map((each) => ({
                label: (
                  <a href={nodeLink(host, id, name, each.number === attemptCount ? undefined : each.number)}>
                    Attempt {each.number}
                  </a>
                ),
                spans: attemptSpans(each),
              }))}
            />
            {attempt ? (
              <AttemptDetails attempt={attempt} />
            ) : (
              <Facts
                of={[
                  ["State", <Badge key="state" state={state} />],
                  ["Attempts", "none yet"],
                  ["Transformation", transformation],
                  ["Site", site],
                ]}
              />
            )}
          </>
        )}
      </Answered>
    </>
  );
}
