import { expect, it } from "vitest";
import { Replay } from "../../lib/questions/replay.ts";
import { UTC } from "../../lib/util/zone.ts";
import { T0, wholeJob } from "../support/pbs.ts";
import { read } from "../support/read.ts";

const event = (code, minute, text) => `${code} (001.000.000) 2025-03-03 00:0${minute}:00 ${text}\n...\n`;
const CONDOR = [
  event("000", 0, "Job submitted from host: <10.0.0.1:9618>"),
  event("001", 1, "Job executing on host: <10.0.0.2:9618>"),
  event("012", 2, "Job was held.\n\tdisk full\n\tCode 13 Subcode 0"),
  event("009", 3, "Job was aborted.\n\tby ann"),
].join("");

it("replays any system's jobs from their state changes", async () => {
  const { series } = await (await Replay.of(await read({ "job.log": CONDOR }))).series(60, {}, [], UTC);
  expect(series.map(({ queued, running }) => `${queued}/${running}`)).toEqual(["1/0", "0/1", "1/0", "0/0"]);
});

it("takes PBS alone unless it is asked for all, and says so", async () => {
  const reading = await read({ "job.log": CONDOR, 20250303: wholeJob("1.srv").join("") });
  const at = async (system) => (await Replay.of(reading, system)).at(T0 + 60, [], true);
  expect(await at()).toMatchObject({ jobs: [{ id: "1.srv" }], caveats: [{ kind: "other-systems" }] });
  expect(await at("all")).toMatchObject({ running: 2, caveats: [] });
  expect(await at("condor")).toMatchObject({ jobs: [{ id: "1.0" }], caveats: [] });
});
