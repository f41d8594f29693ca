import { describe as describeCondor } from "../../../lib/systems/condor/describe.ts";
import { CONDOR_JOBS } from "../../../lib/systems/condor/entities.ts";
import { findZone } from "../../../lib/util/zone.ts";
import { logText } from "../../support/condor-log.ts";
import { read } from "../../support/read.ts";

function asFiles(log) {
  if (Array.isArray(log) && log[0]?.code !== undefined) return { "job.log": logText(log) };
  return typeof log === "string" || Buffer.isBuffer(log) ? { "job.log": log } : log;
}

/** `log` is a list of events, a file's content, or whatever `read` takes. */
export async function parse(log, options = {}) {
  const reading = await read(asFiles(log), options);
  const { problems, status } = reading.files[0];
  return { ...(await describeCondor(reading)), status, problems: problems.map(({ code, offset }) => [code, offset]) };
}

/** Without the paths, so that readings of different files can be compared. */
export async function jobsIn(log, options = {}) {
  const jobs = [...(await read(asFiles(log), options)).items(CONDOR_JOBS)];
  return jobs.map(({ files: _files, ...job }) => job).sort((a, b) => a.id.localeCompare(b.id));
}

/** Feeds one reader after another, each opened from what the last one saved, as the service does between batches. */
export function readInBatches(open, content, cuts = []) {
  const bytes = Buffer.from(content);
  const emitted = [];
  const sink = { fact: (kind, id, fact) => emitted.push([kind.name, id, fact]), problem: (each) => emitted.push(each) };
  const modified = Date.UTC(2025, 11, 1) / 1000;
  const file = { path: "job.log", zone: findZone("America/Chicago"), modified, latest: modified };
  let offset = 0;
  let reader = open(file, sink, null);
  for (const cut of [...cuts, bytes.length]) {
    offset += reader.read(bytes.subarray(offset, cut), offset);
    reader = open(file, sink, JSON.parse(JSON.stringify(reader.save())));
  }
  const isWhole = reader.finish(bytes.subarray(offset), offset);
  return { emitted: JSON.stringify(emitted), isWhole };
}

/** The same bytes with a few random stretches dropped, repeated or overwritten. */
export function mutated(content, random) {
  const pick = (count) => Math.floor(random() * count);
  const noise = [
    "\0",
    "\0\0\0\n",
    "\n",
    "\r\n",
    "...",
    "\n...\n",
    " ",
    "9",
    "99999999999",
    '"',
    "@",
    "\xe9",
    "{",
    "}",
    "<c>",
    "</c>",
    "-",
    "e9",
  ];
  let text = content;
  for (let edits = 1 + pick(6); edits > 0; edits--) {
    const at = pick(text.length);
    const inserted = random() < 0.3 ? text.substr(pick(text.length), pick(200)) : noise[pick(noise.length)];
    text = text.slice(0, at) + inserted + text.slice(at + (random() < 0.2 ? pick(200) : pick(2)));
  }
  return Buffer.from(text, "latin1");
}
