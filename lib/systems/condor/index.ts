import type { System } from "../../core/system.ts";
import { rotationCaveats } from "./caveats.ts";
import { describe } from "./describe.ts";
import { CONDOR_CLUSTERS, CONDOR_JOBS } from "./entities.ts";
import { HISTORY_FILES } from "./model/history-files.ts";
import { CONDOR_ROTATIONS } from "./model/rotations.ts";
import { CONDOR_FORMATS } from "./parse/formats.ts";
import { JOB_AD_FORMAT } from "./parse/job-ads/format.ts";
import { spoolInternals } from "./spool.ts";
import { CONDOR_Q } from "./status-commands.ts";

export const condor: System = {
  name: "condor",
  formats: [...CONDOR_FORMATS, JOB_AD_FORMAT],
  statusCommands: [CONDOR_Q],
  entities: [CONDOR_JOBS, CONDOR_CLUSTERS, CONDOR_ROTATIONS, HISTORY_FILES],
  caveats: rotationCaveats,
  internalFiles: spoolInternals,
  describe,
};
