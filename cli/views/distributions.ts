import type { Distributions, GroupedTimes, Times } from "../../lib/questions/distributions.ts";
import { distributionsQuestion } from "../../lib/questions/distributions.ts";
import { csvText } from "../../lib/util/csv.ts";
import type { Zone } from "../../lib/util/zone.ts";
import { UTC } from "../../lib/util/zone.ts";
import { durationCell, timeCell } from "../output/cells.ts";
import { type Column, tableText } from "../output/table.ts";
import type { View } from "../output/views.ts";
import { queryCommand } from "../query.ts";

type Row = Times & { level: string; name: string | null; from: number | null; to: number | null };

const PERCENTILES = ["p50", "p90", "p99"] as const;
const MEASURES = ["wait", "run"] as const;

function rowsOf(
  { total, groups }: GroupedTimes,
  by: string,
  from: number | null = null,
  to: number | null = null,
): Row[] {
  return [
    { level: "total", name: null, from, to, ...total },
    ...groups.map((group) => ({ level: by, from, to, ...group })),
  ];
}

const seriesRows = ({ series, by }: Distributions) => series.flatMap((step) => rowsOf(step, by, step.from, step.to));

const TIME_COLUMNS = MEASURES.flatMap((measure): Column<Row>[] => [
  { title: measure === "wait" ? "STARTS" : "EXITS", cell: (row) => row[measure].count },
  ...PERCENTILES.map((name) => ({
    title: `${measure} ${name}`.toUpperCase(),
    cell: (row: Row) => durationCell(row[measure][name]),
    right: true,
  })),
]);

/** `wait.p50` becomes `waitP50`. */
function flat({ wait, run, ...row }: Row): Record<string, string | number | null> {
  const fields = Object.entries({ wait, run }).flatMap(([measure, spread]) =>
    Object.entries(spread).map(([name, value]) => [measure + name.charAt(0).toUpperCase() + name.slice(1), value]),
  );
  return { ...row, ...Object.fromEntries(fields) };
}

function distributionsView(zone: Zone): View<Distributions> {
  return {
    *table(answer) {
      const name: Column<Row> = {
        title: answer.by.toUpperCase(),
        cell: (row) => (row.level === "total" ? "TOTAL" : row.name),
      };
      yield* tableText([name, ...TIME_COLUMNS], rowsOf(answer, answer.by));
      if (answer.series.length > 0) {
        yield "\n";
        yield* tableText(
          [{ title: "FROM", cell: (row) => timeCell(row.from, zone) }, name, ...TIME_COLUMNS],
          seriesRows(answer),
        );
      }
      yield `\nTimes are hours:minutes:seconds, within ${answer.relativeError * 100}% of the true percentile.\n`;
    },
    csv(answer) {
      const rows = [...rowsOf(answer, answer.by), ...seriesRows(answer)].map(flat);
      return csvText(Object.keys(rows[0] ?? {}), rows);
    },
  };
}

export const define = queryCommand({
  description:
    "Show queue wait and run time at the 50th, 90th and 99th percentile. A wait counts in the hour that its run " +
    "started, and a run in the hour that it ended. With --step day, days and dates are in UTC.",
  asks: [distributionsQuestion],
  examples: [
    ["distributions job.log", "by site"],
    ["distributions accounting/ --by queue --step day", "by PBS queue, day by day"],
  ],
  run: (query) =>
    query.print(distributionsQuestion, distributionsView(query.options.step === "day" ? UTC : query.zone)),
});
