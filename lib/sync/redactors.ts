import type { Stripper } from "../parse/redactor.ts";
import { condorStripper } from "../systems/condor/redact.ts";
import { crabStripper } from "../systems/crab/redact.ts";
import type { KnownFormat } from "../systems/index.ts";
import { qstatStripper } from "../systems/pbs/redact.ts";
import { jobOutputStripper } from "../systems/pegasus/redact/kickstart.ts";
import { submitStripper } from "../systems/pegasus/redact/submit.ts";

type NewStripper = () => Stripper;

const BY_FORMAT = new Map<string, NewStripper | null>([
  ["condor-submit", submitStripper],
  ["dagman-dag", submitStripper],
  ["dagman-rescue", submitStripper],
  ["crab-log", () => crabStripper({ grows: true })],
  ["pbs-accounting", null],
  ["pbs-pbsnodes", null],
]);

const BY_SYSTEM = new Map<string, NewStripper>([
  ["condor", condorStripper],
  ["crab", () => crabStripper({ grows: false })],
  ["pbs", qstatStripper],
  ["pegasus", jobOutputStripper],
]);

/** Null for a format that holds no secrets. */
export function stripperFor({ system, format }: KnownFormat): NewStripper | null {
  return (BY_FORMAT.has(format.name) ? BY_FORMAT.get(format.name) : BY_SYSTEM.get(system.name)) ?? null;
}
