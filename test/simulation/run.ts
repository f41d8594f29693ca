import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { firstFailure, MUTANTS, recordedSeeds, SEEDS_FILE, simulatorWith, TINY_ITEMS } from "./mutants.ts";

// npm run simulate -- [--from SEED] [--count N] [--tiny-items] [--mutants]
const { values } = parseArgs({
  options: {
    from: { type: "string", default: "1" },
    count: { type: "string", default: "10000" },
    "tiny-items": { type: "boolean" },
    mutants: { type: "boolean" },
  },
});
process.env.AWS_EC2_METADATA_DISABLED = "true";
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
const [from, count] = [Number(values.from), Number(values.count)];
const headline = (error) => error.message.split("\n")[0];

if (values.mutants) {
  const [recorded, seeds] = [recordedSeeds(), {}];
  for (const [name, edits] of Object.entries(MUTANTS)) {
    const failure = await firstFailure(await simulatorWith(edits), count, recorded[name]);
    seeds[name] = failure?.seed ?? recorded[name];
    console.log(`${failure ? "caught" : "MISSED"}: ${name}${failure ? `. ${headline(failure)}` : ""}`);
    if (!failure) process.exitCode = 1;
  }
  writeFileSync(SEEDS_FILE, `${JSON.stringify(seeds, null, 2)}\n`);
} else {
  const simulate = await simulatorWith(values["tiny-items"] ? TINY_ITEMS : []);
  const totals = { failed: 0, steps: 0 };
  for (let seed = from; seed < from + count; seed++) {
    try {
      const { steps, injected } = await simulate(seed);
      for (const [name, amount] of Object.entries({ steps, ...injected })) totals[name] = (totals[name] ?? 0) + amount;
    } catch (error) {
      totals.failed++;
      console.log(count === 1 ? error.message : headline(error));
    }
    if (process.stderr.isTTY) process.stderr.write(`seed ${seed}\r`);
  }
  console.log(`${count} schedules from seed ${from}:`, JSON.stringify(totals));
  if (totals.failed > 0) process.exitCode = 1;
}
