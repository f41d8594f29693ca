import { expect, it } from "vitest";
import { pbsLog } from "../../bench/pbs-log.ts";
import { LOST_RUNS, USAGE } from "../../lib/core/usage-aggregates.ts";
import { read } from "../support/read.ts";

const QUERIES = [{ by: ["user"] }, { by: ["host", "group"], where: { queue: "short" } }, {}, { by: ["account"] }];

it.each([USAGE, LOST_RUNS])("$name is the same in memory whatever was asked before or with it", async (aggregate) => {
  const files = Object.fromEntries(pbsLog({ jobs: 300, dialect: "torque" }).files);
  const asker = async () => {
    const { dataset, host } = await read(files);
    return (query) => dataset.totals(aggregate, { hosts: [host], ...query });
  };
  const afterAll = await asker();
  await afterAll({ by: aggregate.dimensions });
  const expected = await Promise.all(QUERIES.map(afterAll));
  expect(expected.every((rows) => rows.length > 0)).toBe(true);

  expect(await Promise.all(QUERIES.map(await asker()))).toEqual(expected);
  const inTurn = await asker();
  for (const [at, query] of QUERIES.entries()) expect(await inTurn(query)).toEqual(expected[at]);
});
