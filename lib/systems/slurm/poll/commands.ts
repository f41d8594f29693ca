import { createHash } from "node:crypto";
import type { PollingRound } from "../../../core/system.ts";
import type { Span } from "../model/polls.ts";
import { outcomeOf } from "../model/states.ts";
import { COLUMNS, sacctCall } from "./sacct-call.ts";

const [STATE, END, ELAPSED] = ["State", "End", "ElapsedRaw"].map((name) => COLUMNS.indexOf(name)) as [
  number,
  number,
  number,
];

export const SACCT_HEADER = COLUMNS.join("|");
export const SQUEUE_HEADER = "JOBID|STATE|SUBMIT_TIME|START_TIME|REASON";

/** Epoch seconds leave no zone to get wrong, and ranges of tasks come whole. */
const env = { TZ: "UTC0", SLURM_TIME_FORMAT: "%s", SLURM_BITSTR_LEN: "0" };

/** A job's row with the rows of its steps. */
export interface Listed {
  id: string;
  text: string;
  isOver: boolean;
  /** The same for as long as nothing changes but the time that it has run. */
  digest: string;
}

const digestOf = (text: string) => createHash("sha256").update(text).digest("base64").slice(0, 12);

/** Null if it failed, which has then been reported. */
export async function sacct(round: PollingRound, span: Span, filter?: readonly string[]): Promise<Listed[] | null> {
  const call = sacctCall(span, filter);
  // With a delimiter that no user can guess, a job's name cannot pass for further rows.
  const delimiter = `<${crypto.randomUUID().slice(0, 8)}>`;
  const { output, failure } = await round.run({ ...call, args: [...call.args, `--delimiter=${delimiter}`], env });
  const values = output.split(delimiter);
  if (failure !== null || values.length % COLUMNS.length !== 1 || values.at(-1)?.trim()) {
    round.fail(call, failure ?? "printed something other than the table that was asked for");
    return null;
  }
  const jobs: string[][][] = [];
  for (let at = 0; at + 1 < values.length; at += COLUMNS.length) {
    const row = values.slice(at, at + COLUMNS.length).map((value) => value.replace(/[\r\n]+/g, " ").trim());
    if (/\.\w/.test(row[0] ?? "")) jobs.at(-1)?.push(row);
    else jobs.push([row]);
  }
  const textOf = (rows: string[][]) => rows.map((row) => `${row.join("|")}\n`).join("");
  return jobs.map((rows) => ({
    id: rows[0]?.[0] ?? "",
    text: textOf(rows),
    isOver: outcomeOf(rows[0]?.[STATE]?.split(" ", 1)[0] ?? "") !== undefined,
    digest: digestOf(textOf(rows.map((row) => (row[END] === "Unknown" ? row.with(ELAPSED, "") : row)))),
  }));
}

/** The pending jobs. If the controller is down there are none, and accounting goes on. */
export async function squeue(round: PollingRound): Promise<Listed[]> {
  const call = { program: "squeue", args: ["-a", "-h", "-t", "PENDING", "-o", "%i|%T|%V|%S|%r"] };
  const { output, failure } = await round.run({ ...call, env });
  if (failure !== null) round.fail(call, failure);
  const rows = failure === null ? output.split("\n").map((line) => line.split("|", 5)) : [];
  return rows
    .filter((row) => row.length === 5)
    .map((row) => ({ id: row[0] ?? "", text: `${row.join("|")}\n`, isOver: false, digest: digestOf(row.join()) }));
}
