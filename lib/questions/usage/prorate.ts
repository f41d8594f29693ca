import type { Dataset, Window } from "../../core/dataset.ts";
import { type DimensionOf, type TotalsQuery, type TotalsRow, totalOf } from "../../core/totals.ts";
import { PRORATED, RUN_EDGES, USAGE } from "../../core/usage-aggregates.ts";

type Dimension = DimensionOf<typeof USAGE>;

/**
 * For each of some adjoining windows, rows that turn its sums of `USAGE` into the time that runs spent within it: they
 * add what later runs had used in it, and subtract what its own runs had used before it. Only the days from the first
 * window on are read.
 */
export async function prorations<By extends Dimension>(
  dataset: Dataset,
  selection: Pick<TotalsQuery<typeof USAGE, By>, "hosts" | "where" | "by">,
  windows: readonly Window[],
): Promise<TotalsRow<typeof USAGE, By>[][]> {
  const end = windows.at(-1)?.to;
  const read = (window: Window) => dataset.totals(RUN_EDGES, { ...selection, window, step: "day" });
  const edges = await Promise.all([...windows, ...(end === undefined ? [] : [{ from: end }])].map(read));
  // With an open start any origin will do, as every run then has both of its edges here.
  return windows.map(({ from = 0, to = 0 }, own) =>
    edges.slice(own).flatMap((rows, later) =>
      rows.map((row) => {
        const sums = totalOf(USAGE);
        for (const { measure, rate, began } of PRORATED) {
          sums[measure] = later ? row.sums[rate] * (to - from) : row.sums[began] + row.sums[rate] * (row.start - from);
        }
        return { ...row, sums };
      }),
    ),
  );
}
