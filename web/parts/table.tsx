import { useMemo, useState } from "preact/hooks";
import { csvLine } from "../../lib/util/csv.ts";
import { type AskedList, useSession } from "../data/answers.ts";
import { setFilters } from "../data/place.ts";
import { count, NONE, plural } from "../format.ts";
import { Empty } from "./blocks.tsx";
import type { Column } from "./columns.tsx";

interface Props<Row> {
  /** Names the table in the address and its CSV file. */
  name: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  /** What to do when there are no rows. */
  empty: string;
  /** Where the rows are the start of a longer list. */
  list?: Pick<AskedList<unknown>, "more" | "loading">;
  shownAtFirst?: number;
}

const collator = new Intl.Collator("en", { numeric: true });

/** Absent values come last, in either direction. */
function sorted<Row>(rows: readonly Row[], { value }: Column<Row>, sign: number): Row[] {
  return rows.toSorted((rowA, rowB) => {
    const [a, b] = [value(rowA), value(rowB)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
  });
}

function download<Row>(name: string, columns: readonly Column<Row>[], rows: readonly Row[]): void {
  const head = csvLine(columns.map(({ label, unit }) => (unit ? `${label} (${unit})` : label)));
  const lines = rows.map((row) => csvLine(columns.map(({ value }) => value(row))));
  // The byte-order mark tells spreadsheets that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", head, ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Table<Row>({ name, rows, columns: all, empty, list, shownAtFirst = 100 }: Props<Row>) {
  const columns = all.filter(({ hidden }) => !hidden);
  const order = useSession().place.filters[`sort-${name}`] ?? "";
  const descending = order.startsWith("-");
  const sortedBy = columns.find(({ label }) => label === order.replace(/^-/, ""));
  const ordered = useMemo(() => (sortedBy ? sorted(rows, sortedBy, descending ? -1 : 1) : rows), [rows, order]);
  const [shown, setShown] = useState(shownAtFirst);
  const more = list?.more;
  if (rows.length === 0 && !more) return <Empty>{empty}</Empty>;

  const sortBy = (column: Column<Row>) => {
    const down = column === sortedBy ? !descending : (column.largestFirst ?? column.numeric);
    setFilters({ [`sort-${name}`]: (down ? "-" : "") + column.label });
  };
  const showMore = () => {
    if (shown >= rows.length) more?.();
    setShown(Math.max(2 * shown, 100));
  };
  return (
    <div class="table">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms */}
      <div class="scrolls" tabIndex={0} role="group" aria-label={`Table of ${name}`}>
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th
                  key={column.label}
                  scope="col"
                  class={column.numeric ? "number" : undefined}
                  aria-sort={column === sortedBy ? (descending ? "descending" : "ascending") : undefined}
                >
                  <button type="button" onClick={() => sortBy(column)}>
                    {column.label}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ordered.slice(0, shown).map((row, at) => (
              <tr key={at}>
                {columns.map(({ label, value, show, numeric, wraps }) => (
                  <td key={label} class={numeric ? "number" : wraps ? "wraps" : undefined}>
                    {show?.(row) ?? value(row) ?? NONE}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="below">
        <span>
          {shown < rows.length && `${count(shown)} of `}
          {rows.length === 0 ? "None among those searched so far" : plural(rows.length, "row")}
          {more && rows.length > 0 && ". There may be more: sorting and export cover only these"}
        </span>
        {(more || shown < rows.length) && (
          <button type="button" onClick={showMore}>
            {list?.loading ? "Loading…" : rows.length === 0 ? "Search on" : "Show more"}
          </button>
        )}
        <button type="button" onClick={() => download(name, all, ordered)}>
          Export CSV
        </button>
      </p>
    </div>
  );
}
