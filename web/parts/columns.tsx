import type { ComponentChildren } from "preact";
import { dateTime, decimal, duration, figure, percent } from "../format.ts";
import type { Href } from "../links.ts";
import { Badge } from "./blocks.tsx";

export interface Column<Row> {
  label: string;
  /** What sorts and what is exported. */
  value(row: Row): string | number | null;
  show?(row: Row): ComponentChildren;
  /** Of `value`, where the label does not say it. */
  unit?: string;
  numeric?: boolean;
  wraps?: boolean;
  /** How it sorts at the first click. By default numbers do. */
  largestFirst?: boolean;
  /** Only in the CSV file. */
  hidden?: boolean;
}

type Text<Row> = (row: Row) => string | null;
type Amount<Row> = (row: Row) => number | null;

/** The kinds of column, for one type of row. */
export function columnsOf<Row>() {
  const number = (label: string, value: Amount<Row>, format = figure, unit?: string): Column<Row> => ({
    label,
    value,
    unit,
    numeric: true,
    show: (row) => format(value(row)),
  });
  return {
    number,
    text: (label: string, value: Text<Row>): Column<Row> => ({ label, value }),
    prose: (label: string, value: Text<Row>): Column<Row> => ({ label, value, wraps: true }),
    badge: (label: string, value: Text<Row>): Column<Row> => ({
      label,
      value,
      show: (row) => value(row) && <Badge state={value(row) ?? ""} />,
    }),
    link: (label: string, value: Text<Row>, href: (row: Row, value: string) => Href): Column<Row> => ({
      label,
      value,
      show: (row) => value(row) && <a href={href(row, value(row) ?? "")}>{value(row)}</a>,
    }),
    /** A number that leads to the rows that it counts. */
    counted: (label: string, value: Amount<Row>, href: (row: Row) => Href): Column<Row> => ({
      ...number(label, value),
      show: (row) => (value(row) ? <a href={href(row)}>{figure(value(row))}</a> : figure(value(row))),
    }),
    hours: (label: string, seconds: (row: Row) => number) => number(label, (row) => seconds(row) / 3600, decimal),
    duration: (label: string, seconds: Amount<Row>) => number(label, seconds, duration, "s"),
    share: (label: string, share: Amount<Row>) => number(label, share, percent, "0 to 1"),
    time: (label: string, time: Amount<Row>): Column<Row> => ({
      label,
      largestFirst: true,
      value(row) {
        const seconds = time(row);
        return seconds === null ? null : new Date(seconds * 1000).toISOString().replace(".000", "");
      },
      show: (row) => dateTime(time(row)),
    }),
  };
}
