import { stepOver } from "../../lib/client/html/timed-changes.ts";
import type { TickSummary } from "../../lib/core/activity.ts";
import { JOB_STATES, type JobState } from "../../lib/core/job.ts";
import { useAnswer, useSession } from "../data/answers.ts";
import { useList } from "../data/lists.ts";
import { duration, figure } from "../format.ts";
import { jobsLink, tickLink } from "../links.ts";
import { Answered, Empty, Section, Tiles, Title, toneOf } from "../parts/blocks.tsx";
import { Caveats } from "../parts/caveats.tsx";
import { Chart, evenSteps } from "../parts/chart.tsx";
import { type Column, columnsOf } from "../parts/columns.tsx";
import { Choice, Filters } from "../parts/filters.tsx";
import { Table } from "../parts/table.tsx";

const TICKS_AT_FIRST = 500;
const UNFINISHED = ["Wait", "Idle", "Running", "Held"] as const;

export function StateTiles({ counts, user }: { counts: Record<JobState, number>; user?: string }) {
  return (
    <>
      <p class="note">
        HTCondor, PBS and Slurm jobs now. Wait and Idle are both in the queue, and Completed includes the failed.
      </p>
      <Tiles
        of={JOB_STATES.map((state) => ({
          label: state,
          value: counts[state],
          tone: toneOf(state),
          href: jobsLink({ state, user }, counts[state]),
        }))}
      />
    </>
  );
}

const moves = (tick: TickSummary, state: string) => tick.states[state] ?? { entered: 0, exited: 0 };

const column = columnsOf<TickSummary>();
const COLUMNS = [
  {
    label: "Tick",
    value: ({ tick }) => tick,
    largestFirst: true,
    show: ({ tick }) => <a href={tickLink(tick)}>Tick {tick}</a>,
  },
  column.time("Time", ({ at }) => at),
  ...JOB_STATES.flatMap((state) => [
    column.number(
      `${state} in`,
      (tick) => moves(tick, state).entered,
      (amount) => (amount ? `+${figure(amount)}` : ""),
    ),
    column.number(
      `${state} out`,
      (tick) => moves(tick, state).exited,
      (amount) => (amount ? `−${figure(amount)}` : ""),
    ),
  ]),
] satisfies Column<TickSummary>[];

/** The jobs in a state after each tick, oldest first, worked back from the present. */
function history(state: JobState, present: number, newestFirst: readonly TickSummary[]): number[] {
  let after = present;
  const counts = newestFirst.map((tick) => {
    // A tick can come between the two answers.
    const value = Math.max(0, after);
    after -= moves(tick, state).entered - moves(tick, state).exited;
    return value;
  });
  return counts.reverse();
}

function Unfinished({ counts, ticks }: { counts: Record<JobState, number>; ticks: TickSummary[] }) {
  const { now, source } = useSession();
  const ends = ticks.map(({ at }) => at).reverse();
  const last = ends.at(-1) ?? now;
  // The counts hold from the last tick until now. Of ticks that share a second, the last is drawn.
  const times = [...new Set(source.snapshot ? ends : [...ends, Math.max(Math.floor(now), last + 1)])];
  const series = UNFINISHED.map((state) => {
    const after = new Map(history(state, counts[state], ticks).map((value, index) => [ends[index], value]));
    return { label: state, tone: toneOf(state), values: times.map((time) => after.get(time) ?? counts[state]) };
  });
  return (
    <Chart
      label="Jobs in each unfinished state after each tick. The table below has the changes."
      {...{ times, series }}
    />
  );
}

function EnteredAndExited({ ticks }: { ticks: TickSummary[] }) {
  const { place, source } = useSession();
  const state = JOB_STATES.find((name) => name === place.filters.state) ?? "Running";
  // A report file's tick is stamped with the end of its step.
  const timeOf = (tick?: TickSummary) => (tick?.at ?? 0) - (source.snapshot ? 1 : 0);
  const [first, last] = [timeOf(ticks.at(-1)), timeOf(ticks[0])];
  const seconds = stepOver(last - first);
  const times = evenSteps(first, last, seconds);
  const sums = (move: "entered" | "exited") =>
    times.map((from) =>
      ticks
        .filter((tick) => timeOf(tick) >= from && timeOf(tick) < from + seconds)
        .reduce((sum, tick) => sum + moves(tick, state)[move], 0),
    );
  return (
    <Section
      title={`Entered and exited ${state}`}
      note={`Each bar sums the ticks of ${duration(seconds).replace(".0", "")}.`}
    >
      <Filters>
        <Choice name="state" label="State" unset="Running" options={JOB_STATES.filter((name) => name !== "Running")} />
      </Filters>
      <Chart
        label={`Jobs that entered ${state}, upwards, and that left it, downwards. The table below has the numbers.`}
        times={times}
        barSeconds={seconds}
        series={[
          { label: "Entered", tone: "busy", values: sums("entered") },
          { label: "Exited", tone: "queued", values: sums("exited").map((sum) => -sum) },
        ]}
      />
    </Section>
  );
}

export function StatesView() {
  const report = useAnswer("/v1/report", {});
  const changes = useList("/v1/changes", "ticks", {}, { firstRows: TICKS_AT_FIRST });
  const note = useSession().source.snapshot
    ? "Here a tick is an even step of the logs' own time. The first also holds whatever is much older."
    : "A tick is one step in which the service took in new uploads. Its time is the service's, so old logs arrive all at once.";
  return (
    <>
      <Title text="Job states" />
      <Answered to={report}>
        {({ counts, caveats }) => (
          <>
            <Caveats of={caveats} />
            <StateTiles counts={counts} />
            <Answered to={changes}>
              {({ ticks }) =>
                ticks.length === 0 ? (
                  <Empty>No job has changed state yet. Add the logs of HTCondor, PBS or Slurm.</Empty>
                ) : (
                  <>
                    <Section title="Unfinished jobs over time" note={note}>
                      <Unfinished counts={counts} ticks={ticks} />
                    </Section>
                    <EnteredAndExited ticks={ticks} />
                    <Section title="Each tick">
                      <Table name="changes" rows={ticks} columns={COLUMNS} list={changes} shownAtFirst={20} empty="" />
                    </Section>
                  </>
                )
              }
            </Answered>
          </>
        )}
      </Answered>
    </>
  );
}
