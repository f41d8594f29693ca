import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { csvLine } from "../../lib/util/csv.ts";
import { count } from "../../lib/util/wording.ts";
import { useRemembered, useSession } from "../data/answers.ts";
import { MOST_ROWS, type Rest } from "../data/lists.ts";
import { setFilters } from "../data/place.ts";
import { figure, NONE } from "../format.ts";
import { Empty, Prose } from "./blocks.tsx";
import type { Column } from "./columns.tsx";

interface Props<Row> {
  /** Names the table in the address and its CSV file. */
  name: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  /** What to do when there are no rows. */
  empty: string;
  /** What a row is known by across refreshes. By default its first column. */
  keyOf?(row: Row): string;
  /** Where the rows are the start of a longer list, and its length if that is known. */
  list?: Rest;
  length?: number;
  /** A last row that sums all the others. */
  total?: Row;
  shownAtFirst?: number;
  /** On a phone each row is a card, so that its last column stays in view too. */
  stacks?: boolean;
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

export function download(file: string, parts: string[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function csvOf<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string[] {
  const head = csvLine(columns.map(({ label, unit }) => (unit ? `${label} (${unit})` : label)));
  // The byte-order mark tells spreadsheets that it is UTF-8.
  return ["\ufeff", head, ...rows.map((row) => csvLine(columns.map(({ value }) => value(row))))];
}

function Cells<Row>({ row, columns }: { row: Row; columns: readonly Column<Row>[] }) {
  return columns.map(({ label, value, show, numeric, wraps }) => (
    <td key={label} data-label={label} class={numeric ? "number" : wraps ? "wraps" : undefined}>
      {show?.(row) ?? value(row) ?? NONE}
    </td>
  ));
}

function extent(shown: number, loaded: number, length?: number): string {
  if (length !== undefined) return (shown < length ? `${figure(shown)} of ` : "") + count(length, "row");
  return loaded === 0 ? "None among those searched so far" : `${figure(shown)} of at least ${count(loaded, "row")}`;
}

/** Sorting and export cover the whole list: they load the rest of it first. */
export function Table<Row>({ name, rows, columns: all, list, total, shownAtFirst = 100, ...props }: Props<Row>) {
  const { place } = useSession();
  const columns = all.filter(({ hidden }) => !hidden);
  const order = place.filters[`sort-${name}`] ?? "";
  const descending = order.startsWith("-");
  const sortedBy = columns.find(({ label }) => label === order.replace(/^-/, ""));
  const ordered = useMemo(() => (sortedBy ? sorted(rows, sortedBy, descending ? -1 : 1) : rows), [rows, order]);
  const [shown = shownAtFirst, setShown] = useRemembered<number>(JSON.stringify([name, place.path, place.filters]));
  const [exporting, setExporting] = useState(false);
  const { load, isWhole = true, error } = list ?? {};
  const isWaiting = Boolean(load && !error && (sortedBy || exporting || list?.loading));

  useEffect(() => {
    if (load && (sortedBy || exporting) && !list?.loading && !error) load(MOST_ROWS);
    if (!exporting || (load && !error)) return;
    setExporting(false);
    const file = isWhole ? `${name}.csv` : `${name}-first-${rows.length}.csv`;
    if (!load) download(file, csvOf(all, total ? [...ordered, total] : ordered));
  });

  // A link to one of several tables opens at that one.
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (place.filters.show === name && place.scrolledTo === undefined)
      element.current?.closest("section")?.scrollIntoView();
  }, [place.filters.show]);
  if (rows.length === 0 && isWhole) return <Empty>{props.empty}</Empty>;

  const sortBy = (column: Column<Row>) => {
    const down = column === sortedBy ? !descending : (column.largestFirst ?? column.numeric);
    setFilters({ [`sort-${name}`]: (down ? "-" : "") + column.label });
  };
  const showMore = () => {
    const more = Math.max(2 * Math.min(shown, rows.length), 100);
    if (more > rows.length) load?.(more);
    setShown(more);
  };
  const seen = new Map<unknown, number>();
  const keyOf = (row: Row) => {
    const key = props.keyOf?.(row) ?? columns[0]?.value(row);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${seen.get(key)} ${key}`;
  };
  const visible = ordered.slice(0, shown);
  return (
    <div ref={element} class={props.stacks ? "table stacks" : "table"}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms */}
      <div class="scrolls" tabIndex={0} role="group" aria-label={`Table of ${name}`} aria-busy={isWaiting}>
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
            {visible.map((row) => (
              <tr key={keyOf(row)}>
                <Cells row={row} columns={columns} />
              </tr>
            ))}
          </tbody>
          {total && (
            <tfoot>
              <tr>
                <Cells row={total} columns={columns} />
              </tr>
            </tfoot>
          )}
        </table>
      </div>
      <p class="below">
        <span>
          {extent(visible.length, rows.length, isWhole ? rows.length : props.length)}
          {!isWhole && !isWaiting && (sortedBy || !load) && (
            <Prose>{`. Sorting and export cover the first ${figure(rows.length)}: narrow the list, or use the \`jobtrail\` command`}</Prose>
          )}
        </span>
        {isWaiting && (
          <span class="loading" role="status">
            Loading the rest…
          </span>
        )}
        {(load || shown < rows.length) && (
          <button type="button" onClick={showMore}>
            {rows.length === 0 ? "Search on" : "Show more"}
          </button>
        )}
        <button type="button" onClick={() => setExporting(true)}>
          Export CSV
        </button>
      </p>
    </div>
  );
}
