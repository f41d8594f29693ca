import type { StatusCommand } from "../../core/system.ts";
import { ALLOWED_ATTRIBUTES } from "./parse/job-ads/attributes.ts";

/** Without the time of listing, an unchanged queue gives the same bytes, and is not sent again. */
const LISTED = ALLOWED_ATTRIBUTES.filter((name) => name !== "ServerTime");

export const CONDOR_Q: StatusCommand = {
  flag: "--condor-q",
  help: "first run `condor_q -allusers`, and send its output",
  call: () => ({
    path: "snapshots/condor_q.json",
    program: "condor_q",
    args: ["-allusers", "-json", "-attributes", LISTED.join(",")],
    whenSilent: "All queues are empty\n",
  }),
};
