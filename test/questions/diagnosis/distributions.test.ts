import fc from "fast-check";
import { expect, it } from "vitest";
import { bucketName, Histogram, RELATIVE_ERROR, ROUND_BOUNDS } from "../../../lib/core/histogram.ts";
import { addSums } from "../../../lib/core/totals.ts";
import { distributions } from "../../../lib/questions/distributions.ts";
import { evict, execute, hold, release, submit, T0, terminate } from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";
import { accounting, cluster, DAY, log, pbsJob } from "./support.ts";

function histogramOf(values) {
  const sums = { total: 5 };
  for (const value of values) addSums(sums, { [bucketName("t", value)]: 1 });
  return new Histogram(sums, "t");
}

async function timesIn(text, query) {
  const { dataset, host } = await read({ "some.log": text });
  return distributions(dataset, [host], query);
}

it("gives back any one value within the stated error", () => {
  const values = Array.from({ length: 20_000 }, (_, value) => value);
  expect(
    values.filter((value) => Math.abs(histogramOf([value]).percentile(50) - value) > RELATIVE_ERROR * value),
  ).toEqual([]);
});

it("gives any percentile within the stated error, and exact counts up to the round bounds", () => {
  const value = fc.oneof(
    fc.nat(100_000),
    fc.nat(),
    fc.constantFrom(...ROUND_BOUNDS.flatMap((bound) => [bound, bound + 1])),
  );
  fc.assert(
    fc.property(
      fc.array(value, { minLength: 1, maxLength: 300, size: "max" }),
      fc.integer({ min: 1, max: 100 }),
      (values, percent) => {
        const histogram = histogramOf(values);
        const exact = values.toSorted((a, b) => a - b)[Math.ceil((percent * values.length) / 100) - 1];
        expect(Math.abs(histogram.percentile(percent) - exact)).toBeLessThanOrEqual(RELATIVE_ERROR * exact);
        expect(histogram.ceiling(percent)).toBeGreaterThanOrEqual(exact);
        for (const bound of ROUND_BOUNDS)
          expect(histogram.countUpTo(bound)).toBe(values.filter((each) => each <= bound).length);
      },
    ),
    { seed: 1 },
  );
});

it("counts each wait without its holds, and only the run that a job exits from", async () => {
  const { total } = await timesIn(
    log(
      [submit("1.0", T0), hold("1.0", T0 + 4), release("1.0", T0 + 500), execute("1.0", T0 + 506)],
      [evict("1.0", T0 + 900), execute("1.0", T0 + 930), terminate("1.0", T0 + 955)],
      terminate("2.0", T0 + 999),
    ),
  );
  expect(total).toEqual({
    wait: { count: 2, mean: 20, p50: 10, p90: 30, p99: 30 },
    run: { count: 1, mean: 25, p50: 25, p90: 25, p99: 25 },
  });
});

it("splits by site and by day", async () => {
  const text = log(
    cluster(1, 30, (proc) => ({ site: "A", seconds: proc + 1 })),
    cluster(2, 5, () => ({ site: "B", seconds: 7, at: T0 + 2 * DAY })),
  );
  expect(await timesIn(text, { step: "day" })).toMatchObject({
    groups: [{ name: "A", run: { count: 30, p50: 15, p90: 27, p99: 30 } }, { name: "B" }],
    series: [
      { from: T0, total: { run: { count: 30 } } },
      { from: T0 + 2 * DAY, groups: [{ name: "B", run: { p50: 7 } }] },
    ],
  });
  expect((await timesIn(text, { site: "A", from: T0 + DAY })).total.run).toEqual({
    count: 0,
    mean: null,
    p50: null,
    p90: null,
    p99: null,
  });
});

it("splits PBS jobs by queue", async () => {
  const text = accounting([
    pbsJob("1.pbs", { wall: 10 }),
    pbsJob("2.pbs", { wall: 20 }),
    pbsJob("3.pbs", { wall: 30, queue: "long" }),
  ]);
  expect((await timesIn(text, { by: "queue" })).groups).toMatchObject([
    { name: "batch", wait: { mean: 60 }, run: { mean: 15 } },
    { name: "long", run: { p50: 30 } },
  ]);
});
