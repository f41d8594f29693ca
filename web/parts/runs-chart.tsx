import type { RunSums } from "../../lib/core/job-aggregates.ts";
import { findZone, UTC } from "../../lib/util/zone.ts";
import { useSession } from "../data/answers.ts";
import { STEP_SECONDS, summingZone } from "../data/window.ts";
import { figure, utcDate } from "../format.ts";
import { Empty } from "./blocks.tsx";
import { Chart, evenSteps } from "./chart.tsx";
import { columnsOf } from "./columns.tsx";
import { KINDS_OF_RUN, runColumns } from "./run-sums.tsx";
import { Table } from "./table.tsx";

type Step = RunSums & { from: number };

interface Props {
  unit: "hours" | "runs";
  step: "hour" | "day";
  /** Oldest first, without the empty ones. */
  steps: Step[];
  /** Of the whole window, which can be longer than the chart. */
  total: RunSums;
}

const column = columnsOf<Step>();
const START = { hour: column.time("Hour", ({ from }) => from), day: column.text("Day", ({ from }) => utcDate(from)) };

const runsOf = ({ goodJobs, badRuns }: RunSums) => goodJobs + badRuns;
const hours = (amount: number) => amount.toLocaleString("en-US", { maximumFractionDigits: 2 });

/** Good, failed and preempted work over time. */
export function RunsChart({ unit, step, steps: summed, total }: Props) {
  const session = useSession();
  const timezone = summed.some(({ from }) => from % STEP_SECONDS.day !== 0) ? summingZone(session) : undefined;
  const zone = findZone(timezone ?? "UTC") ?? UTC;
  // Local days differ in length, so each stands at the UTC midnight of its date.
  const dateOf = (start: number) => Math.round((start + zone.offsetAt(start)) / STEP_SECONDS.day) * STEP_SECONDS.day;
  const steps = step === "day" && timezone ? summed.map((sums) => ({ ...sums, from: dateOf(sums.from) })) : summed;
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return <Empty>No run ended in the days that this chart covers.</Empty>;
  const byStart = new Map(steps.map((sums) => [sums.from, sums]));
  const times = evenSteps(first.from, last.from, STEP_SECONDS[step]);
  const isPart = steps.reduce((sum, sums) => sum + runsOf(sums), 0) < runsOf(total);
  return (
    <>
      <p class="note">
        A run counts in the {step === "day" ? `day (${timezone ?? "UTC"})` : "hour"} that it ended.
        {isPart && ` Runs from before ${utcDate(first.from)} are in the sums, but not in this chart.`}
      </p>
      <Chart
        label={`Good, failed and preempted ${unit} in each ${step}. The numbers follow as a table.`}
        times={times}
        barSeconds={STEP_SECONDS[step]}
        format={unit === "hours" ? hours : figure}
        series={KINDS_OF_RUN.map(({ label, tone, seconds, runs }) => ({
          label,
          tone,
          values: times.map((time) => {
            const sums = byStart.get(time);
            return sums ? (unit === "hours" ? sums[seconds] / 3600 : sums[runs]) : 0;
          }),
        }))}
      />
      <details>
        <summary>As a table</summary>
        <Table name={`${step}s`} rows={steps} columns={[START[step], ...runColumns<Step>()]} empty="" />
      </details>
    </>
  );
}
