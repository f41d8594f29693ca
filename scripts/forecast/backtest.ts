import { parseArgs } from "node:util";
import { batchAnswers, readTrace, waitAnswers } from "./questions.ts";

const USAGE = `Usage: npm run -s backtest -- TRACE.swf[.gz] [options]
Prints a forecast for each question about the trace, as {"job": id, "p50": seconds, "p90": seconds}.
  --batches     the time that batches have left, in place of waits. TRACE may then be an HTCondor log (*.log[.gz])
  --bare-q      Q records hold only the queue, as Torque's do. The asker states the job's own user and size
  --anonymous   with --bare-q: the asker states nothing`;

try {
  const flag = { type: "boolean" } as const;
  const options = { batches: flag, "bare-q": flag, anonymous: flag };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [path] = positionals;
  if (!path || positionals.length > 1) throw new Error(USAGE);
  const trace = await readTrace(path, values["bare-q"]);
  const answers = await (values.batches ? batchAnswers(trace) : waitAnswers(trace, values.anonymous));
  process.stdout.write(answers.map((answer) => `${JSON.stringify(answer)}\n`).join(""));
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 2;
}
