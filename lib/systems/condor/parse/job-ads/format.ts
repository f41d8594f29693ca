import { type FileContext, type Format, HEAD_BYTES, type Reader, type Sink } from "../../../../core/format.ts";
import type { Json } from "../../../../util/json.ts";
import { CONDOR_JOBS } from "../../entities.ts";
import { HISTORY_FILES, type HistoryFile, historyFilesId, withAd } from "../../model/history-files.ts";
import type { Ad } from "../classad/ad.ts";
import { MAX_RECORD_BYTES } from "../damage.ts";
import { historyPath, ONE_JOBS_FILE } from "../lasting-paths.ts";
import { reportImplausibleTime } from "../log-checks.ts";
import { jobIdOf, readJobAd, STARTD_MARK } from "./attributes.ts";
import { jobAdRedactor } from "./redact.ts";
import { JobAdSplitter, type SavedSplitter, syntaxOf } from "./splitter.ts";

const EMPTY_LISTING = /^\s*(?:All queues are empty|(?:<[?!][^<>]*>\s*)*<classads>\s*<\/classads>)\s*$/;
const hasAttribute = (name: string) =>
  new RegExp(String.raw`(?:^[ \t]{0,80}${name} ?= ?|"${name}" ?: ?|"${name}">\s{0,80}<i>)\d`, "im");
const JOB_SIGNS = ["ClusterId", "ProcId", "JobStatus"].map(hasAttribute);
const EVENT_SIGN = hasAttribute("EventTypeNumber");

/** Text above the ads may be a prompt. But a job that prints its own ad has that too, and its name claims it first. */
const BELOW_TEXT_CLAIM = 2 * HEAD_BYTES;

function claim(head: Buffer): number | null {
  const sign = syntaxOf(head);
  if (!sign) return null;
  const text = head.toString("latin1");
  if (EMPTY_LISTING.test(text)) return 1;
  if (!JOB_SIGNS.every((each) => each.test(text)) || EVENT_SIGN.test(text)) return null;
  const above = text.slice(0, sign.offset).replace(/^-- .*/gm, "");
  return above.trim() === "" ? sign.offset : BELOW_TEXT_CLAIM;
}

/** Part of the stored format. `reported` lists the problems that a file reports only once. */
type Saved = SavedSplitter & { reported: string[]; history?: HistoryFile };

function open(file: FileContext, sink: Sink, state: Json): Reader {
  const saved = state as Saved | null;
  const reported = new Set(saved?.reported);
  const isFirst = (code: string) => reported.size < reported.add(code).size;
  let history = saved?.history;

  function take(ad: Ad, offset: number): void {
    const id = jobIdOf(ad);
    if (id === null) {
      splitter.damage.report(
        offset,
        "bad-ad",
        "Skipped an ad that is damaged, or lacks ClusterId, ProcId or JobStatus",
      );
    } else if (ad.literal(STARTD_MARK) !== undefined) {
      const message = "A startd's history is not read, as it calls every run a completed job. Use the schedd's history";
      if (isFirst("startd-history")) splitter.damage.report(offset, "startd-history", message);
    } else {
      const { fact, impossible } = readJobAd(ad, file.latest, file.modified);
      sink.fact(CONDOR_JOBS, id, fact);
      if (!fact.isEpoch && impossible === undefined) history = withAd(history, file.path, id, fact);
      if (impossible !== undefined)
        reportImplausibleTime(sink, offset, impossible, `which cannot be true of job ${id}`);
      if (fact.state === "Completed" && !fact.isEpoch && fact.wallSeconds === undefined && isFirst("no-wall-time")) {
        const message = "Completed jobs lack RemoteWallClockTime, so their time is missing. Save the ads whole";
        sink.problem({ offset, severity: "notice", code: "no-wall-time", caveat: "missing-attributes", message });
      }
    }
  }

  const splitter = new JobAdSplitter(sink, take, saved);
  return {
    read: (bytes, offset) => splitter.read(bytes, offset),
    save: () => ({ ...splitter.save(), reported: [...reported], ...(history && { history }) }),
    finish(rest, offset) {
      // Every ad gives a fact or a problem, but for those of an epoch file that are about no run.
      sink.empty?.();
      const isWhole = splitter.finish(rest, offset);
      // Only the schedd's own files have banners.
      if (history && splitter.save().hasBanners && !ONE_JOBS_FILE.test(file.path))
        sink.fact(HISTORY_FILES, historyFilesId(history), history);
      return isWhole;
    },
  };
}

/** History, epoch and per-job history files, and the saved output of `condor_history` and `condor_q`. */
export const JOB_AD_FORMAT: Format = {
  name: "condor-ads",
  claim,
  whole: false,
  datedByFile: false,
  redact: jobAdRedactor,
  // The splitters skip a longer ad themselves, so a file is never refused for one.
  maxHeldBytes: 2 * MAX_RECORD_BYTES,
  lastingPath: historyPath,
  open,
};
