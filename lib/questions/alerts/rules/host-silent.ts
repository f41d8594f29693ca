import * as z from "zod";
import type { HostRule } from "../../../core/alert-rule.ts";
import { ACTIVE_FILES } from "../../../core/item-aggregates.ts";
import { utcTime, wholeDuration } from "../../../util/wording.ts";

const options = { hours: z.number().positive().default(24) };

/** Once for each silence. It remembers the last upload that it has judged. */
export const hostSilent: HostRule<typeof options, number> = {
  kind: "host-silent",
  onByDefault: true,
  options,
  watches: "hosts",
  async check(lastUpload, { host, dataset, now, options, memory }) {
    if (memory === lastUpload || now - lastUpload < options.hours * 3600) return {};
    // A host whose jobs are all over has nothing to upload.
    const unfinished = (await dataset.totals(ACTIVE_FILES, { hosts: [host], by: ["path"] })).length;
    if (unfinished === 0) return { memory: lastUpload };
    const notice = {
      subject: host,
      title: "Host gone silent",
      summary: `no upload for ${wholeDuration(now - lastUpload)}`,
      details: [
        `Its last upload was at ${utcTime(lastUpload)}, and ${unfinished} of its files held unfinished work.`,
        "Check that the host is up, that its sync still runs, and that its key is still valid.",
      ],
    };
    return { notices: [notice], memory: lastUpload };
  },
};
