import { expect, test } from "vitest";
import { blankRecord, type JobFact } from "../../../lib/systems/pbs/model/facts.ts";
import { PackedRecords } from "../../../lib/systems/pbs/model/store.ts";

test("the store gives back any one field of a record, and facts that it does not pack", () => {
  const store = new PackedRecords();
  const fields = Object.keys(blankRecord("E")).filter((field) => field !== "type");
  const facts: JobFact[] = [
    ...fields.map((field) => ({ ...blankRecord("E"), [field]: 0 })),
    { ...blankRecord("E"), unended: true },
    { ...blankRecord("D"), reason: "Deleted by root" },
    { type: "listed", at: 5, state: "Idle" },
  ];
  for (const fact of facts) store.add("1.pbs", 0, fact);
  expect(store.get("1.pbs")).toStrictEqual([[0, facts]]);
  expect(store.get("2.pbs")).toEqual([]);
});

test("the store keeps many jobs apart, each with its sources in order", () => {
  const store = new PackedRecords();
  const ids = Array.from({ length: 2000 }, (_, job) => [`${job}.a`, `0${job}.a`, `7[${job}].b`]).flat();
  const record = (at: number) => ({ ...blankRecord("S"), at, user: "ann" });
  for (const source of [0, 1]) for (const [job, id] of ids.entries()) store.add(id, source, record(job + source));
  expect([...store.ids()]).toEqual(ids);
  expect(ids.map((id) => store.get(id))).toEqual(
    ids.map((_, job) => [0, 1].map((source) => [source, [record(job + source)]])),
  );
});
