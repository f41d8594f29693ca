import { type FileContext, type Format, HEAD_BYTES, type Sink } from "../../../../core/format.ts";
import { DAY } from "../../../../util/time.ts";
import { isoDate } from "../../model/days.ts";
import { DSV_START, readDsv } from "./dsv.ts";
import { readJson } from "./json.ts";
import type { Listing, OnEntry } from "./listing.ts";
import { JOB_TABLE_START, NODE_TABLE_START, readJobTable, readNodeTable } from "./table.ts";
import { readJobText, readNodeText } from "./text.ts";
import { readXml } from "./xml.ts";

type Command = "qstat" | "pbsnodes";

interface ListingStart {
  command: Command;
  syntax: "dsv" | "text" | "table" | "json" | "xml";
  from: number;
}

/** About 30,000 jobs with their environments, and as much as the ingest function can hold. */
const MAX_SNAPSHOT_BYTES = 128 * 1024 * 1024;

const JSON_START = /^[ \t]{0,20}\{\s{0,100}"(?:timestamp|pbs_version|pbs_server|Jobs|nodes)": ?/m;
const XML_START = /^[ \t]{0,20}(?:<\?xml[^>]{0,100}>\s{0,100})?<Data(?:\/>|>\s{0,100}(<Job>|<Node>|<\/Data>))/m;
const JOB_START = /^Job Id:/m;
const NODE_START =
  /^[\w.[\]-]{1,300}[ \t]{0,100}\r?\n(?:[ \t]{1,20}[\w.]{1,100} = .{0,2000}\r?\n){0,12}[ \t]{1,20}state = /m;
const DSV_NODE = /\W(?:ntype=PBS|pcpus=\d|nmics(?:\(f\/t\))?=\d|resources_available\.ncpus=\d)/;
/** Room for a prompt, a date and the upper line of a heading. */
const MAX_BYTES_ABOVE_TABLE = 300;
/** What only a real text listing has, beyond its first line. */
const SURE_TEXT: Record<Command, RegExp> = {
  qstat: /^Job Id:.{0,500}\r?\n {4}[\w.]{1,100} = /m,
  pbsnodes: /^[ \t]{1,20}(?:np|ntype|pcpus|Mom|resources_available\.\w{1,100}) = /m,
};
const KICKSTART_RECORD = /^(?:<invocation\s|- invocation:)/m;
/** Higher than the claim that a job's stdout or stderr makes by its name. */
const LAST_RESORT = 3 * HEAD_BYTES;

function jsonCommand(text: string): Command | null {
  const isOfPbs = /"pbs_(?:version|server)":/.test(text);
  if (text.includes('"Jobs":')) return isOfPbs || text.includes('"job_state":') ? "qstat" : null;
  if (/"nodes":\s*\{/.test(text)) return isOfPbs || /"(?:pcpus|resources_available)":/.test(text) ? "pbsnodes" : null;
  // An idle server prints the three header members alone. Any other object, such as `Queue`, is another listing.
  return isOfPbs && text.indexOf("{") === text.lastIndexOf("{") ? "qstat" : null;
}

/** Where the first listing in a file's head starts, and of what kind it is. */
function findListing(head: Buffer): ListingStart | undefined {
  const text = head.toString("latin1", 0, HEAD_BYTES);
  const starts: ListingStart[] = [];
  const json = JSON_START.exec(text);
  const command = json && jsonCommand(text.slice(json.index));
  if (json && command) starts.push({ command, syntax: "json", from: json.index });
  const xml = XML_START.exec(text);
  // A server without nodes answers `pbsnodes` with an error, so an empty list is a list of jobs.
  if (xml) starts.push({ command: xml[1] === "<Node>" ? "pbsnodes" : "qstat", syntax: "xml", from: xml.index });
  const dsv = DSV_START.exec(text);
  const ofJobs = dsv?.[1]?.startsWith("Job");
  if (dsv && (ofJobs || DSV_NODE.test(text.slice(dsv.index, dsv.index + 2000)))) {
    starts.push({ command: ofJobs ? "qstat" : "pbsnodes", syntax: "dsv", from: dsv.index });
  }
  if (text.includes("\n---")) {
    for (const [command, heading] of [
      ["qstat", JOB_TABLE_START],
      ["pbsnodes", NODE_TABLE_START],
    ] as const) {
      const from = text.search(heading);
      if (from !== -1) starts.push({ command, syntax: "table", from });
    }
  }
  const job = text.search(JOB_START);
  if (job !== -1) starts.push({ command: "qstat", syntax: "text", from: job });
  const node = text.includes("state = ") ? text.search(NODE_START) : -1;
  if (node !== -1) starts.push({ command: "pbsnodes", syntax: "text", from: node });
  return starts.sort((a, b) => a.from - b.from)[0];
}

/** A site's prologue prints `Job Id:`, or all of `qstat -f`, into a job's own output. */
function mayBeJobOutput(head: Buffer, { command, syntax, from }: ListingStart): boolean {
  if (syntax === "json" || syntax === "xml") return false;
  const text = head.toString("latin1");
  const isSure = syntax === "text" ? SURE_TEXT[command].test(text) : from <= MAX_BYTES_ABOVE_TABLE;
  return !isSure || KICKSTART_RECORD.test(text);
}

function readListing(bytes: Buffer, { command, syntax, from }: ListingStart, onEntry: OnEntry): Listing {
  const span = { bytes, from };
  const ofJobs = command === "qstat";
  if (syntax === "json") return readJson(span, ofJobs ? "Jobs" : "nodes", onEntry);
  if (syntax === "xml") return readXml(span, ofJobs ? "Job" : "Node", onEntry);
  if (syntax === "dsv") return readDsv(span, onEntry);
  if (syntax === "table") return ofJobs ? readJobTable(span, onEntry) : readNodeTable(span, onEntry);
  return ofJobs ? readJobText(span, onEntry) : readNodeText(span, onEntry);
}

/** The time of a listing whose own cannot be true. */
export const UNDATED = 0;

export interface SnapshotReader {
  entry: OnEntry;
  /** `at` is the listing's own time, or else the file's. */
  end(listing: Listing, at: number): void;
}

/** The format of one command's output, in any of its syntaxes. */
export function snapshotFormat(
  command: Command,
  redact: Format["redact"],
  open: (file: FileContext, sink: Sink) => SnapshotReader,
): Format {
  return {
    name: `pbs-${command}`,
    claim(head) {
      const start = findListing(head);
      if (start?.command !== command) return null;
      return start.from + (mayBeJobOutput(head, start) ? LAST_RESORT : 0);
    },
    whole: true,
    datedByFile: true,
    redact,
    maxHeldBytes: MAX_SNAPSHOT_BYTES,
    open: (file, sink) => ({
      read: () => 0,
      save: () => null,
      finish(bytes, offset) {
        const start = findListing(bytes);
        if (!start) return false;
        const reader = open(file, sink);
        const listing = readListing(bytes, start, (entry) => reader.entry({ ...entry, offset: offset + entry.offset }));
        const at = listing.timestamp ?? Math.floor(file.modified);
        if (at <= file.latest) reader.end(listing, at);
        else {
          // It would overrule every true listing until that date, so it ranks as the oldest.
          reader.end(listing, UNDATED);
          const message = `The output of ${command} is dated ${isoDate(at / DAY)}, so any other overrules it`;
          sink.problem({ offset, severity: "notice", code: "implausible-time", message, caveat: "implausible-time" });
        }
        if (listing.lacks) {
          const message = `The output of ${command} ${listing.lacks}`;
          sink.problem({ offset, severity: "notice", code: "abridged-listing", message, caveat: "abridged-listing" });
        }
        if (listing.complete) return true;
        const cause = start.syntax === "json" ? "stops short, or is not laid out as PBS prints it" : "stops short";
        const message = `The output of ${command} ${cause}, so nothing is concluded from what it does not list`;
        sink.problem({ offset: offset + bytes.length, severity: "notice", code: "snapshot-cut-short", message });
        return false;
      },
    }),
  };
}
