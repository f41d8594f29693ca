// Prints the weights of lib/core/finish/weights.ts, fitted to the traces that it is given.
import { type Terms, termsOf } from "../../lib/core/finish/estimate.ts";
import { logTime } from "../../lib/core/finish/range.ts";
import { batchQuestions, readTrace } from "./questions.ts";

/** Small batches are fitted too, as large ones are few. In each trace, both kinds weigh the same. */
const [SMALL, LARGE] = [10, 50];
/** A trace with fewer batches of a kind than this weighs less. */
const ENOUGH_BATCHES = 50;
/** Pulls each weight towards 0, which leaves the first estimate as it is. */
const RIDGE = 0.05;

type Row = Terms & { error: number; weight: number };

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

async function rowsOf(path: string): Promise<Row[]> {
  const batches = new Map<string, { isLarge: boolean; rows: Omit<Row, "weight">[] }>();
  const trace = { ...(await readTrace(path)), scoreFrom: 0 };
  for await (const { name, batch, seconds } of batchQuestions(trace, SMALL)) {
    const terms = termsOf(batch);
    const known = batches.get(name) ?? { isLarge: batch.members.length >= LARGE, rows: [] };
    batches.set(name, known);
    known.rows.push({ ...terms, error: logTime(seconds) - terms.estimate });
  }
  const all = [...batches.values()];
  return all.flatMap(({ isLarge, rows }) => {
    const alike = Math.max(ENOUGH_BATCHES, all.filter((other) => other.isLarge === isLarge).length);
    return rows.map((row) => ({ ...row, weight: 1 / rows.length / alike }));
  });
}

/** Quantile regression, as least squares that are weighted anew in each round and solved one weight at a time. */
function regress(rows: readonly Row[], level: number): Record<string, number> {
  const names = Object.keys(rows[0]?.terms ?? {});
  const weights = Object.fromEntries(names.map((name) => [name, 0]));
  const penalty = RIDGE * sum(rows.map(({ weight }) => weight));
  const left = rows.map((row) => ({ ...row }));
  for (let round = 0; round < 500; round++) {
    for (const name of names) {
      const ridge = name === "one" ? 0 : penalty;
      let [slope, curvature] = [-ridge * (weights[name] ?? 0), ridge];
      for (const { terms, error, weight } of left) {
        const pull = (weight * (error > 0 ? level : 1 - level)) / Math.max(0.03, Math.abs(error));
        slope += pull * (terms[name] ?? 0) * error;
        curvature += pull * (terms[name] ?? 0) ** 2;
      }
      weights[name] = (weights[name] ?? 0) + slope / curvature;
      for (const row of left) row.error -= (slope / curvature) * (row.terms[name] ?? 0);
    }
  }
  return Object.fromEntries(names.map((name) => [name, Math.round((weights[name] ?? 0) * 100) / 100]));
}

const rows: Row[] = [];
for (const path of process.argv.slice(2)) rows.push(...(await rowsOf(path)));
if (rows.length === 0) throw new Error("Usage: tsx scripts/forecast/fit-finish.ts TRACE...");
const stages = [...new Set(rows.map(({ stage }) => stage))].map((stage) => {
  const ofStage = rows.filter((row) => row.stage === stage);
  return [stage, { p50: regress(ofStage, 0.5), p90: regress(ofStage, 0.9) }];
});
console.log(JSON.stringify(Object.fromEntries(stages)));
