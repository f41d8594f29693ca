import { wallTime } from "../util/zone.ts";
import { QueryError } from "./dataset.ts";
import { DEFAULT_LIMIT, MAX_LIMIT } from "./paging.ts";
import type { JsonSchema } from "./schema.ts";

/** One parameter of a question: a part of its URL, a flag of its command and an option of its library function. */
export interface Param<T = unknown> {
  kind: "text" | "choice" | "count" | "time" | "flag";
  /** As `--help` shows it: a phrase in lower case. */
  help: string;
  /** What `--help` calls its value. By default the parameter's name. */
  placeholder?: string;
  choices?: readonly string[];
  /** For `from` and `to` of totals, which fall on whole periods. A `step` parameter overrides it. */
  period?: "quarter" | "hour" | "day";
  json: JsonSchema;
  /** Completes "must be". */
  expected: string;
  /** Undefined if the text is no such value. */
  parse(text: string): T | undefined;
}

export type Params = Record<string, Param>;
export type ValuesOf<P extends Params> = { [K in keyof P]?: P[K] extends Param<infer T> ? T : never };

export function text(help: string, placeholder = "name", maxLength = 1024): Param<string> {
  const json = { type: "string", minLength: 1, maxLength };
  const parse = (value: string) => (value !== "" && value.length <= maxLength ? value : undefined);
  return { kind: "text", help, placeholder, json, expected: `1 to ${maxLength} characters`, parse };
}

export function choice<const T extends string>(choices: readonly T[], help: string, placeholder?: string): Param<T> {
  const json = { type: "string", enum: choices };
  const parse = (value: string) => choices.find((known) => known === value);
  return { kind: "choice", help, placeholder, choices, json, expected: `one of ${choices.join(", ")}`, parse };
}

/** Digits only: JavaScript would also read "", "0x10" and "1e3" as numbers. */
export function count(least: number, most: number, help: string, placeholder = "count"): Param<number> {
  const json = { type: "integer", minimum: least, maximum: most };
  const parse = (value: string) => (/^\d{1,15}$/.test(value) && +value >= least && +value <= most ? +value : undefined);
  return { kind: "count", help, placeholder, json, expected: `a whole number from ${least} to ${most}`, parse };
}

export function flag(help: string): Param<boolean> {
  const parse = (value: string) => (value === "true" ? true : value === "false" ? false : undefined);
  return { kind: "flag", help, json: { type: "string", pattern: "^(true|false)$" }, expected: "true or false", parse };
}

const ISO_TIME = /^(\d{4})-(\d\d)-(\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

function epochSeconds(value: string): number | undefined {
  if (/^-?\d{1,11}(\.\d+)?$/.test(value)) return Math.floor(Number(value));
  const [, year, month, day] = ISO_TIME.exec(value) ?? [];
  const isRealDay = year !== undefined && wallTime(Number(year), Number(month), Number(day), 0, 0, 0) !== null;
  const instant = isRealDay ? Math.floor(Date.parse(value) / 1000) : Number.NaN;
  return Number.isNaN(instant) ? undefined : instant;
}

/** In epoch seconds. The command also takes ages and local times, and turns them into these. */
export function time(help: string, period?: Param["period"]): Param<number> {
  const expected = "epoch seconds, a date, or an ISO time with its zone";
  const placeholder = period === "day" ? "day" : "time";
  return { kind: "time", help, placeholder, period, json: { type: "string" }, expected, parse: epochSeconds };
}

export const host = text("only this submit host", "name", 255);

export const paging = {
  limit: count(1, MAX_LIMIT, `the most entries in a page; ${DEFAULT_LIMIT} by default`),
  cursor: text("the `next` of the page before", "cursor", 4096),
};

/** The values as `params` read them, from a URL's text or a program's values. Throws, naming each that is wrong. */
export function checked<P extends Params>(params: P, given: object): ValuesOf<P> {
  const values: Record<string, unknown> = {};
  const faults: string[] = [];
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || value === null) continue;
    const param = Object.hasOwn(params, name) ? params[name] : undefined;
    values[name] = param?.parse(value instanceof Date ? String(value.getTime() / 1000) : String(value));
    if (!param) faults.push(`This route does not take ${name}; it takes ${Object.keys(params).join(", ")}`);
    else if (values[name] === undefined) faults.push(`${name}: must be ${param.expected}`);
  }
  if (faults.length > 0) throw new QueryError(faults.join(". "));
  return values as ValuesOf<P>;
}
