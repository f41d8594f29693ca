import { expect, it } from "vitest";
import { findZone, wallTime } from "../../lib/util/zone.ts";

const seconds = (iso) => Date.parse(`${iso}Z`) / 1000;

it.each([
  ["Europe/Zurich", "2025-07-01T12:00:00", "2025-07-01T10:00:00", "2025-07-01T10:00:00"],
  ["Europe/Zurich", "2025-10-26T02:30:00", "2025-10-26T00:30:00", "2025-10-26T01:30:00"],
  ["Europe/Zurich", "2025-10-26T03:00:00", "2025-10-26T02:00:00", "2025-10-26T02:00:00"],
  ["Europe/Zurich", "2025-03-30T02:30:00", "2025-03-30T01:30:00", "2025-03-30T01:30:00"],
  ["Europe/Zurich", "2025-03-30T03:00:00", "2025-03-30T01:00:00", "2025-03-30T01:00:00"],
  ["America/Chicago", "2024-11-03T01:00:00", "2024-11-03T06:00:00", "2024-11-03T07:00:00"],
  ["Australia/Lord_Howe", "2025-04-06T01:45:00", "2025-04-05T14:45:00", "2025-04-05T15:15:00"],
  ["Asia/Kathmandu", "2025-01-01T00:00:00", "2024-12-31T18:15:00", "2024-12-31T18:15:00"],
  ["Europe/London", "2025-01-01T00:00:00", "2025-01-01T00:00:00", "2025-01-01T00:00:00"],
  ["-05:00", "2025-07-01T12:00:00", "2025-07-01T17:00:00", "2025-07-01T17:00:00"],
])("reads the %s clock at %s", (name, wall, earlier, later) => {
  const zone = findZone(name);
  expect([zone.earlierInstant(seconds(wall)), zone.laterInstant(seconds(wall))]).toEqual([earlier, later].map(seconds));
});

it.each(["", "Mars/Olympus", "+25:00"])("knows no zone %j", (name) => expect(findZone(name)).toBeNull());

it("has 29 February in leap years only", () => {
  expect(wallTime(2024, 2, 29, 0, 0, 0)).toBe(seconds("2024-02-29T00:00:00"));
  expect([wallTime(2025, 2, 29, 0, 0, 0), wallTime(2025, 13, 1, 0, 0, 0), wallTime(2025, 1, 1, 24, 0, 0)]).toEqual([
    null,
    null,
    null,
  ]);
});
