import { type FileContext, type Format, HEAD_BYTES, type Sink } from "../../../core/format.ts";
import { DEFAULT_JOBSTATE_NAME, DIRECTORIES } from "../entities/directory.ts";
import { JOBSTATE_NODES } from "../entities/jobstate.ts";
import { type NodeEvent, precedesJob, schedIdOf } from "../model/events.ts";
import type { RunMark } from "../model/runs.ts";
import { baseName, directoryOf, memberId, normalPath } from "../paths.ts";
import { jobOutputRedactor } from "../redact/kickstart.ts";
import { field, integer } from "../text.ts";
import { isPossible } from "./dagman-stamp.ts";
import { LINE_BYTES, lineReader, NODE_NAME_LENGTH, reportImplausibleTime, signAt } from "./lines.ts";

const SIGN =
  /^\d{9,11}[ \t]+(?:INTERNAL[ \t]+\*\*\* |\S{1,400}[ \t]+(?:SUBMIT|EXECUTE|(?:JOB|(?:PRE|POST)_SCRIPT|SUBMIT)_[A-Z_]{1,30})(?:[ \t]+\S{1,200}){3,4}[ \t]*\r?$)/m;

/** Pegasus's monitor renames its log so when it starts again, and then writes all of it anew. */
const isSuperseded = (path: string): boolean => /^jobstate\.log\.\d+$/.test(baseName(path));

type State = { run: string | null; hasEvents: boolean; now?: number };

function schedId(text: string | undefined): string | null {
  const [, cluster, proc] = /^(\d{1,15})\.(\d{1,15})$/.exec(text ?? "") ?? [];
  return cluster && proc ? schedIdOf(cluster, proc) : null;
}

function eventOf(at: number, fields: string[], run: string | null): NodeEvent {
  const [, , written = "", idOrCode, site, , sequenceText] = fields;
  const state = written === "SUBMIT_FAILURE" ? "SUBMIT_FAILED" : written;
  const [id, code, sequence] = [schedId(idOrCode), integer(idOrCode), integer(sequenceText)];
  return {
    at,
    state,
    ...(id !== null && !precedesJob(state) && { id }),
    ...(code !== null && { code }),
    ...(site !== "-" && { site: field(site) ?? "" }),
    ...(sequence !== null && { sequence }),
    ...(run !== null && { run }),
  };
}

function readLine(file: FileContext, path: string, sink: Sink, state: State, text: string, offset: number): void {
  const mark = (mark: RunMark) => sink.fact(DIRECTORIES, directoryOf(path), { type: "jobstate", path, mark });
  const fields = text.trimStart().split(/\s+/, 8);
  const [time = "", node = "", word = "", detail, value] = fields;
  let at = /^\d{1,12}$/.test(time) ? Number(time) : null;
  if (at !== null && isPossible(at, file)) state.now = at;
  else if (at !== null && word !== "") {
    reportImplausibleTime(sink, offset, at);
    at = state.now ?? Math.min(file.modified, file.latest);
  }
  if (at !== null && node === "INTERNAL" && word === "***") {
    if (detail === "DAGMAN_FINISHED") mark({ type: "exit", at, code: integer(value) });
    if (detail !== "DAGMAN_STARTED") return;
    state.run = schedId(value);
    mark({ type: "start", at, id: state.run });
  } else if (
    at !== null &&
    [6, 7].includes(fields.length) &&
    /^[A-Z_]{1,100}$/.test(word) &&
    node.length <= NODE_NAME_LENGTH
  ) {
    if (!state.hasEvents) mark({ type: "event" });
    state.hasEvents = true;
    sink.fact(JOBSTATE_NODES, memberId(path, node), eventOf(at, fields, state.run));
  } else if (time !== "") {
    const fault =
      text.length < LINE_BYTES ? 'not "time node STATE id site walltime sequence"' : "past the limit of 64 KB";
    const message = `Skipped a line that is ${fault}: ${text.slice(0, 80)}`;
    sink.problem({ offset, severity: "damage", code: "stray-line", message });
  }
}

export const jobstateFormat: Format = {
  name: "dagman-jobstate",
  whole: false,
  datedByFile: false,
  redact: jobOutputRedactor,
  maxHeldBytes: 2 * LINE_BYTES,
  claim(head, path) {
    const named = baseName(path) === DEFAULT_JOBSTATE_NAME || isSuperseded(path);
    return signAt(head, SIGN) ?? (named ? HEAD_BYTES : null);
  },
  open(file, sink, saved) {
    const path = normalPath(file.path);
    const superseded = isSuperseded(path);
    return lineReader<State>(sink, saved, (state = { run: null, hasEvents: false }) => ({
      state,
      readsUnendedLine: false,
      line(text, offset) {
        if (!superseded) readLine(file, path, sink, state, text, offset);
        else if (!state.hasEvents) {
          state.hasEvents = true;
          sink.empty?.();
          const message = `Not used: it is an earlier copy of ${DEFAULT_JOBSTATE_NAME}`;
          sink.problem({ offset, severity: "notice", code: "superseded", message });
        }
      },
    }));
  },
};
