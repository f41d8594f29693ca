import { type Range, rangeInWords } from "../../lib/core/finish/range.ts";
import type { Backtest, Forecast, Part, QueueForecast } from "../../lib/questions/forecast/answer.ts";
import { forecastQuestion } from "../../lib/questions/forecast/forecast.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import { count, duration, percent } from "../../lib/util/wording.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

const BASELINES: Record<Backtest["of"], string> = {
  wait: "the user's last 20 waits at that size",
  "time-left": "as long again",
  finish: "a progress bar",
};

const minuteCell = (time: number | null, zone: Zone) => timeCell(time, zone)?.slice(0, -3);

/** Shown only where the rows differ in them. */
function placeColumns<Row extends { host: string; system: string }>(rows: readonly Row[]): Column<Row>[] {
  return (["host", "system"] as const)
    .filter((field) => rows.some((row) => row[field] !== rows[0]?.[field]))
    .map((field) => ({ title: field.toUpperCase(), cell: (row) => row[field] }));
}

function* factsText(facts: Record<string, string | null | undefined | false>): Generator<string> {
  for (const [label, value] of Object.entries(facts)) if (value) yield `${label.padEnd(16)}${printable(value)}\n`;
}

function* waitText({ at, job, wait, reason, trackRecord, queues }: Forecast, zone: Zone): Generator<string> {
  const waited = job?.waitedSeconds ?? null;
  if (queues.length > 1) {
    const columns: Column<QueueForecast>[] = [
      { title: "QUEUE", cell: (row) => row.queue },
      { title: "WAITING", cell: (row) => row.waiting },
      { title: "WAIT", cell: (row) => (row.wait ? rangeInWords(row.wait) : row.reason) },
    ];
    yield* tableText([...placeColumns(queues), ...columns], queues);
    return yield `\nAs of ${minuteCell(at, zone)}, in the queues that have lately started jobs so large.\n`;
  }
  yield* factsText({
    Job: job && `${job.id} (${job.system} on ${job.host})`,
    Queue: queues[0]
      ? `${queues[0].queue ?? queues[0].system} (${count(queues[0].waiting, "job")} waiting)`
      : job?.queue,
    "As of": minuteCell(at, zone),
    Waited: waited !== null && duration(waited),
    [job ? "Wait left" : "Wait"]: wait ? rangeInWords(wait) : `No forecast. ${reason}`,
    "Bound held":
      wait && trackRecord?.checked ? `for ${trackRecord.held} of the last ${trackRecord.checked} such jobs` : null,
    "Scheduler says": job?.waitReason,
    "Its estimate": minuteCell(job?.estimatedStart ?? null, zone),
  });
}

function finishCell({ outlook, finish, reason, rough }: Pick<Forecast, "outlook" | "finish" | "reason" | "rough">) {
  if (outlook === "finished") return "finished";
  if (finish) return rangeInWords(finish) + (reason ? `. ${reason}` : "");
  const rest = rough && (outlook === "held" || outlook === "failed") ? `. The rest: ${rangeInWords(rough)}` : "";
  return `${outlook === "unknown" ? "Cannot tell" : `No date (${outlook})`}. ${reason?.replace(/\.$/, "")}${rest}`;
}

function* finishText(answer: Forecast, zone: Zone): Generator<string> {
  const { at, parts, partsLeftOut } = answer;
  if (parts.length === 0) return yield "Everything in the logs is over.\n";
  const columns: Column<Part>[] = [
    { title: "NAME", cell: (part) => part.name },
    { title: "OVER", cell: ({ jobs }) => `${jobs.ended}/${jobs.total}`, right: true },
    { title: "FAILED", cell: ({ jobs }) => jobs.failed || null, optional: true },
    { title: "TIME LEFT", cell: finishCell },
  ];
  yield* tableText([...placeColumns(parts), ...columns], parts);
  if (partsLeftOut > 0) yield `And ${partsLeftOut} more, which end sooner.\n`;
  yield "\n";
  yield* factsText({ "As of": minuteCell(at, zone), "All together": parts.length > 1 && finishCell(answer) });
}

function* backtestText({ backtest }: Forecast, zone: Zone): Generator<string> {
  const rows = backtest.flatMap((test) => [
    { ...test, method: "jobtrail", score: test.forecast, isOurs: true },
    { ...test, method: BASELINES[test.of], score: test.baseline, isOurs: false },
  ]);
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "FORECAST", cell: (row) => (row.isOurs ? row.of : "") },
    { title: "QUESTIONS", cell: (row) => (row.isOurs ? row.questions : ""), right: true },
    { title: "METHOD", cell: (row) => row.method },
    { title: "BOUND HELD", cell: ({ score }) => percent(score.coverage), right: true },
    { title: "WITHIN 2X", cell: ({ score }) => percent(score.withinTwice), right: true },
    { title: "ERROR", cell: ({ score }) => score.loss.toFixed(2), right: true },
    { title: "ERROR SAVED", cell: (row) => (row.isOurs ? percent(row.gain) : ""), right: true },
  ];
  yield* tableText([...placeColumns(rows), ...columns], rows);
  const [from, to] = [Math.min(...rows.map((row) => row.from)), Math.max(...rows.map((row) => row.to))];
  yield `\nAsked from ${minuteCell(from, zone)} to ${minuteCell(to, zone)}. The bound should hold 90% of the time. `;
  yield "The error is the pinball loss on ln(60 + seconds): lower is better.\n";
}

function csvRows(answer: Forecast): Record<string, string | number | null>[] {
  const { at, job, queues, parts, backtest } = answer;
  const bounds = (range: Range | null) => ({ p50: range?.p50 ?? null, p90: range?.p90 ?? null });
  const subjects = job ? [{ ...job, ...bounds(answer.wait), reason: answer.reason }] : [];
  const rows = [
    ...subjects,
    ...queues.map(({ wait, rough, trackRecord, reason, ...queue }) => ({ ...queue, ...bounds(wait), reason })),
    ...parts.map(({ jobs, finish, rough, reason, ...part }) => ({ ...part, ...jobs, ...bounds(finish), reason })),
    ...backtest.flatMap(({ forecast, baseline, gain, ...test }) => [
      { ...test, method: "jobtrail", ...forecast, gain },
      { ...test, method: "baseline", ...baseline, gain: null },
    ]),
  ];
  return rows.length > 0 ? rows.map((row) => ({ at, ...row })) : [{ at, ...bounds(null), reason: answer.reason }];
}

function forecastView(zone: Zone): View<Forecast> {
  return {
    table(answer) {
      if (answer.backtest.length > 0) return backtestText(answer, zone);
      return answer.outlook ? finishText(answer, zone) : waitText(answer, zone);
    },
    csv(answer) {
      const rows = csvRows(answer);
      return csvText(Object.keys(rows[0] ?? {}), rows);
    },
  };
}

export const define = queryCommand({
  description:
    "Forecast when a job will start, or when a batch, a task or a workflow will finish: a median, and a bound that " +
    "is meant to hold nine times in ten. With no job or batch, compare the queues for a job that is yet to be " +
    "submitted. CSV and JSON give seconds.",
  asks: [forecastQuestion],
  examples: [
    ["forecast accounting/ qstat.json --job 4215033", "how long a job has left to wait"],
    ["forecast accounting/ --user ann --cores 64 --walltime 12h", "which queue would start it soonest"],
    ["forecast job.log --batch 1234", "when a cluster will be over"],
    ["forecast crab_projects/ --task 'ttbar_*'", "when a production will be"],
    ["forecast accounting/ --backtest", "how good its forecasts have been on these logs"],
  ],
  run: (query) => query.print(forecastQuestion, forecastView(query.zone)),
});
