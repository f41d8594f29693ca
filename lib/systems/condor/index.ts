import type { System } from "../../core/system.ts";
import { rotationCaveats } from "./caveats.ts";
import { describe } from "./describe.ts";
import { CONDOR_CLUSTERS, CONDOR_JOBS } from "./entities.ts";
import { CONDOR_ROTATIONS } from "./model/rotations.ts";
import { CONDOR_FORMATS } from "./parse/formats.ts";

export const condor: System = {
  name: "condor",
  formats: CONDOR_FORMATS,
  entities: [CONDOR_JOBS, CONDOR_CLUSTERS, CONDOR_ROTATIONS],
  caveats: rotationCaveats,
  describe,
};
