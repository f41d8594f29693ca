import type { ComponentChildren } from "preact";
import type { RunSums } from "../../lib/core/job-aggregates.ts";
import type { Distributions } from "../../lib/questions/distributions.ts";
import type { Asked } from "../data/answers.ts";
import { decimal, figure, percent } from "../format.ts";
import { recentJobsLink } from "../links.ts";
import { Answered, Section, Shares, Tiles } from "./blocks.tsx";
import { type Column, columnsOf } from "./columns.tsx";
import { Table } from "./table.tsx";

export const KINDS_OF_RUN = [
  { label: "Good", tone: "good", seconds: "goodSeconds", runs: "goodJobs" },
  { label: "Failed", tone: "bad", seconds: "badSeconds", runs: "badRuns" },
  { label: "Preempted", tone: "lost", seconds: "preemptedSeconds", runs: "preemptedRuns" },
] as const;

const shareOf = (part: number, rest: number) => (part + rest > 0 ? part / (part + rest) : null);
const timeLost = (sums: RunSums) => shareOf(sums.badSeconds + sums.preemptedSeconds, sums.goodSeconds);

export function runColumns<Row extends RunSums>(): Column<Row>[] {
  const column = columnsOf<Row>();
  return [
    {
      label: "Time lost",
      unit: "0 to 1",
      largestFirst: true,
      value: timeLost,
      show: (row) => (
        <>
          <Shares
            of={KINDS_OF_RUN.toReversed().map(({ label, seconds, tone }) => [label.toLowerCase(), row[seconds], tone])}
          />{" "}
          {percent(timeLost(row))}
        </>
      ),
    },
    column.share("Failure rate", (row) => shareOf(row.badRuns, row.goodJobs)),
    column.number("Good jobs", (row) => row.goodJobs),
    column.number("Failed jobs", (row) => row.badJobs),
    column.number("Failed runs", (row) => row.badRuns),
    column.number("Preempted runs", (row) => row.preemptedRuns),
    column.hours("Good hours", (row) => row.goodSeconds),
    column.hours("Failed hours", (row) => row.badSeconds),
    column.hours("Preempted hours", (row) => row.preemptedSeconds),
  ];
}

type Where = { site?: string; machine?: string };

export function JobsHere({ at }: { at: Where }) {
  const href = recentJobsLink(at);
  return href ? <a href={href}>Jobs whose latest run was here</a> : null;
}

export function RunTiles({ sums, at }: { sums: RunSums; at: Where }) {
  const hours = (seconds: number) => (seconds < 1000 * 3600 ? decimal : figure)(seconds / 3600);
  return (
    <>
      <Tiles
        of={[
          {
            label: "good jobs",
            value: sums.goodJobs,
            tone: "good",
            href: recentJobsLink({ ...at, outcome: "succeeded" }, sums.goodJobs),
          },
          {
            label: "failed jobs",
            value: sums.badJobs,
            tone: "bad",
            href: recentJobsLink({ ...at, outcome: "failed" }, sums.badJobs),
          },
          { label: "failed runs", value: sums.badRuns, tone: "bad" },
          { label: "preempted runs", value: sums.preemptedRuns, tone: "lost" },
          ...KINDS_OF_RUN.map(({ label, seconds, tone }) => ({
            label: `${label.toLowerCase()} hours`,
            value: hours(sums[seconds]),
            tone,
          })),
        ]}
      />
      {sums.preemptedSeconds > 0 && (
        <p class="note">
          Of the preempted hours, {hours(sums.evictedSeconds)} were lost to evictions, {hours(sums.heldSeconds)} to
          holds and {hours(sums.removedSeconds)} to removals.
        </p>
      )}
    </>
  );
}

export function Percentiles({
  of,
  by,
  children,
}: {
  of: Asked<Distributions>;
  by: string;
  children?: ComponentChildren;
}) {
  const column = columnsOf<Distributions["groups"][number]>();
  const spreads = (["wait", "run"] as const).flatMap((what) =>
    (["p50", "p90", "p99"] as const).map((rank) =>
      column.duration(`${what === "wait" ? "Wait" : "Run"} ${rank}`, (row) => row[what][rank]),
    ),
  );
  return (
    <Section
      title="Queue wait and run time"
      note={of.answer && `Percentiles, each within ${decimal(100 * of.answer.relativeError)}% of the true one.`}
    >
      {children}
      <Answered to={of}>
        {({ groups }) => (
          <Table
            name="percentiles"
            rows={groups}
            columns={[
              column.text(by, ({ name }) => name),
              column.number("Starts", ({ wait }) => wait.count),
              ...spreads,
            ]}
            shownAtFirst={20}
            empty="No job has started in this window."
          />
        )}
      </Answered>
    </Section>
  );
}
