import * as z from "zod";
import { DEFAULT_LIMIT, MAX_LIMIT } from "../../core/paging.ts";
import { HttpError } from "./problem.ts";

const ISO_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

export const text = z.string().min(1).max(1024);

/** Digits only: JavaScript would also read "", "0x10" and "1e3" as numbers. */
export function wholeNumber(least: number, most: number) {
  const digits = (value: unknown) => (typeof value === "string" && /^\d{1,15}$/.test(value) ? Number(value) : value);
  const error = `must be a whole number from ${least} to ${most}`;
  return z.preprocess(digits, z.int({ error }).min(least, { error }).max(most, { error }));
}

function epochSeconds(value: string): number {
  if (/^\d{1,11}$/.test(value)) return Number(value);
  const isRealDay = ISO_TIME.test(value) && z.iso.date().safeParse(value.slice(0, 10)).success;
  return isRealDay ? Math.floor(Date.parse(value) / 1000) : Number.NaN;
}

export const time = z
  .string()
  .refine((value) => !Number.isNaN(epochSeconds(value)), "must be epoch seconds, a date, or an ISO time with its zone")
  .transform(epochSeconds);

export const paging = {
  limit: wholeNumber(1, MAX_LIMIT).optional().describe(`The most entries in a page; ${DEFAULT_LIMIT} by default`),
  cursor: z.string().min(1).max(4096).optional().describe("The `next` of the page before"),
};

export const next = z.string().nullable().describe("Pass it as `cursor` for the next page; null after the last");

/** The values, or a 400 that names each one that is wrong. */
export function validated(schema: z.ZodObject, values: Record<string, string | string[]>): Record<string, unknown> {
  const single = Object.entries(values).map(([name, value]) => {
    if (Array.isArray(value) && value.length > 1) throw new HttpError(400, `${name} is given more than once`);
    return [name, [value].flat()[0]];
  });
  const result = schema.safeParse(Object.fromEntries(single));
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    issue.code === "unrecognized_keys"
      ? `This route does not take ${issue.keys.join(", ")}; it takes ${Object.keys(schema.shape).join(", ")}`
      : `${issue.path.join(".")}: ${issue.message}`,
  );
  throw new HttpError(400, faults.join(". "));
}
