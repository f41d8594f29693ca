import type { Redactor } from "../parse/redactor.ts";
import { condorRedactor } from "../systems/condor/redact.ts";
import { crabRedactor } from "../systems/crab/redact.ts";
import type { KnownFormat } from "../systems/index.ts";
import { qstatRedactor } from "../systems/pbs/redact.ts";
import { jobOutputRedactor } from "../systems/pegasus/redact/kickstart.ts";
import { submitRedactor } from "../systems/pegasus/redact/submit.ts";

type NewStripper = () => Redactor;

const BY_FORMAT = new Map<string, NewStripper | null>([
  ["condor-submit", submitRedactor],
  ["dagman-dag", submitRedactor],
  ["dagman-rescue", submitRedactor],
  ["crab-log", () => crabRedactor({ grows: true })],
  ["pbs-accounting", null],
  ["pbs-pbsnodes", null],
]);

const BY_SYSTEM = new Map<string, NewStripper>([
  ["condor", condorRedactor],
  ["crab", () => crabRedactor({ grows: false })],
  ["pbs", qstatRedactor],
  ["pegasus", jobOutputRedactor],
]);

/** Null for a format that holds no secrets. */
export function redactorFor({ system, format }: KnownFormat): NewStripper | null {
  return (BY_FORMAT.has(format.name) ? BY_FORMAT.get(format.name) : BY_SYSTEM.get(system.name)) ?? null;
}
