import { QueryError, type Window } from "../../core/dataset.ts";
import type { Span } from "../../core/window.ts";
import type { Zone } from "../../util/zone.ts";

const MAX_MONTHS = 240;

/** A stretch of the window that is summed by itself, and its month if usage is split by month. */
export interface Segment extends Window {
  month?: string;
}

/** Months are numbered from January of the year 0. */
function monthSpan(number: number, zone: Zone): Span & { month: string } {
  const first = (each: number) => Date.UTC(Math.floor(each / 12), each % 12);
  const [from, to] = [zone.earlierInstant(first(number) / 1000), zone.earlierInstant(first(number + 1) / 1000)];
  return { month: new Date(first(number)).toISOString().slice(0, 7), from, to };
}

function monthNumberAt(time: number, zone: Zone): number {
  const wall = new Date((time + zone.offsetAt(time)) * 1000);
  return wall.getUTCFullYear() * 12 + wall.getUTCMonth();
}

/** From local midnight to local midnight. */
export function windowOfMonth(text: string, zone: Zone): Span {
  const [, year, month] = /^([2-9]\d{3}|19[89]\d)-(0[1-9]|1[0-2])$/.exec(text) ?? [];
  if (!year) throw new QueryError(`month "${text}" is not a month such as 2025-04`);
  const { from, to } = monthSpan(Number(year) * 12 + Number(month) - 1, zone);
  return { from, to };
}

/** The months that `span` touches, oldest first, cut to the window. */
export function monthsOf(span: Span, { from = -Infinity, to = Infinity }: Window, zone: Zone): Segment[] {
  const [first, last] = [monthNumberAt(span.from, zone), monthNumberAt(span.to - 1, zone)];
  if (last - first >= MAX_MONTHS) {
    throw new QueryError(`That is more than the limit of ${MAX_MONTHS} months: narrow the window with from and to`);
  }
  return Array.from({ length: last - first + 1 }, (_, later) => monthSpan(first + later, zone)).map((month) => ({
    ...month,
    from: Math.max(month.from, from),
    to: Math.min(month.to, to),
  }));
}
