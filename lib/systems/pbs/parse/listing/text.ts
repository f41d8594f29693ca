import { linesOf, MAX_VALUE_BYTES } from "../text.ts";
import {
  type Entry,
  endsLine,
  type Listing,
  newEntry,
  type OnEntry,
  type Span,
  setAttribute,
  UNREAD_ATTRIBUTE,
} from "./listing.ts";

const JOB_ATTRIBUTE = /^ {4}([A-Za-z_][\w.-]*) =(?: |$)/;
/** A fold is a tab, unless an editor or a terminal has turned it into spaces. */
const FOLD = /^(?:\t| {8}| {4}(?=\S))/;
const NODE_ATTRIBUTE = /^[ \t]+([A-Za-z_][\w.-]*) =(?: |$)/;
/** A server prints these for every job or for none, and the last of them late. */
const OF_EVERY_JOB = ["server", "ctime", "mtime", "qtime", "Rerunable", "project", "submit_host"];

/** `qstat -f`. It has no end mark but the blank line after each job, which editors drop. */
export function readJobText({ bytes, from }: Span, onEntry: OnEntry): Listing {
  let first: Entry | undefined;
  let job: Entry | undefined;
  let key: string | undefined;
  let value = "";
  let lastLine = "";
  // A line that is cut inside its key looks like a fold.
  const unendedFrom = bytes.lastIndexOf(10) + 1;
  const endAttribute = () => {
    if (job && key !== undefined) setAttribute(job, key, value);
    key = undefined;
  };

  for (const [line, offset] of linesOf(bytes, from)) {
    lastLine = line;
    const attribute = JOB_ATTRIBUTE.exec(line);
    if (attribute) {
      endAttribute();
      if (attribute[1] !== UNREAD_ATTRIBUTE) [key, value] = [attribute[1], line.slice(attribute[0].length)];
    } else if (line.startsWith("Job Id:")) {
      endAttribute();
      if (job) onEntry(job);
      job = newEntry(line.slice("Job Id:".length).trim(), offset);
      first ??= job;
    } else if (key !== undefined) {
      const fold = offset < unendedFrom ? FOLD.exec(line)?.[0] : undefined;
      if (fold && value.length < MAX_VALUE_BYTES) value += line.slice(fold.length);
      else endAttribute();
    }
  }
  endAttribute();
  if (!job?.attributes.get("job_state")) return { complete: false };
  onEntry(job);
  const { attributes } = job;
  const lacksNothing = OF_EVERY_JOB.every((name) => attributes.has(name) || !first?.attributes.has(name));
  return { complete: endsLine(bytes) && (lastLine === "" || (attributes.has("queue") && lacksNothing)) };
}

/** `pbsnodes -a`. */
export function readNodeText({ bytes, from }: Span, onEntry: OnEntry): Listing {
  let node: Entry | undefined;
  for (const [line, offset] of linesOf(bytes, from)) {
    const attribute = NODE_ATTRIBUTE.exec(line);
    if (attribute) {
      if (node) setAttribute(node, attribute[1] ?? "", line.slice(attribute[0].length));
    } else if (/^\S+$/.test(line.trimEnd())) {
      if (node) onEntry(node);
      node = newEntry(line.trimEnd(), offset);
    }
  }
  if (node) onEntry(node);
  return { complete: endsLine(bytes) };
}
