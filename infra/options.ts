import * as z from "zod";
import { type OidcSettings, oidcSchema } from "../lib/service/access/oidc-settings.ts";

export interface DataOptions {
  /** Days after its last upload that a log is deleted from the bucket. What was read stays. Default: never. */
  logFileDays?: number;
}

export interface ServiceOptions {
  /** The path of the alert config: channels, routing and thresholds. Default: the usual rules, to the topic alone. */
  alerts?: string;
  /** Addresses that are told when jobtrail itself is in trouble. */
  alarmEmails?: string[];
  /** Where alarms send their readers. Default: `docs/runbook.md`. */
  runbookUrl?: string;
  /** Also accept the tokens of an OpenID Connect issuer. */
  oidc?: OidcSettings;
  /** What the API admits from all clients together. Default: 50, in bursts of up to 100. */
  requestsPerSecond?: number;
  /** The most functions that read logs at once, from 2 to 1,000. Default: 3. Status reports have two more. */
  ingestConcurrency?: number;
  /** The time between two comparisons of the bucket with what has been read. Default: 60. */
  sweepMinutes?: number;
  /** Days that each tick's Entered and Exited are kept. Default: for ever. */
  tickHistoryDays?: number;
  /** Days that the logs of the functions and the gateway are kept: a period that CloudWatch offers. Default: 30. */
  serviceLogDays?: number;
}

const CLOUDWATCH_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

/** What a function's other variables leave of Lambda's 4 KB. */
const MAX_OIDC_BYTES = 2800;

const dataSchema = z.strictObject({ logFileDays: z.int().min(1).optional() });

const serviceSchema = z.strictObject({
  alerts: z.string().min(1).optional(),
  alarmEmails: z.array(z.email()).default([]),
  runbookUrl: z.string().min(1).default("docs/runbook.md"),
  oidc: oidcSchema
    .refine(
      (oidc) => Buffer.byteLength(JSON.stringify(oidc)) <= MAX_OIDC_BYTES,
      `must fit in ${MAX_OIDC_BYTES} bytes: grant by group`,
    )
    .optional(),
  requestsPerSecond: z.int().min(1).max(2500).default(50),
  // With status reports and the schedule, this leaves the API four of a new account's ten functions.
  ingestConcurrency: z.int().min(2).max(1000).default(3),
  sweepMinutes: z.int().min(1).default(60),
  tickHistoryDays: z.int().min(1).optional(),
  serviceLogDays: z.literal(CLOUDWATCH_DAYS).default(30),
});

const appSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z][A-Za-z0-9-]{0,39}$/, "must be up to 40 letters, digits and hyphens, starting with a letter")
    .default("Jobtrail"),
  ...dataSchema.shape,
  ...serviceSchema.shape,
});

function checker<T>(schema: z.ZodType<T>): (options: unknown) => T {
  return (options) => {
    const result = schema.safeParse(options);
    if (!result.success) throw new Error(`The jobtrail options are wrong:\n${z.prettifyError(result.error)}`);
    return result.data;
  };
}

export const checkDataOptions = checker(dataSchema);
export const checkServiceOptions = checker(serviceSchema);
export const checkAppOptions = checker(appSchema);
