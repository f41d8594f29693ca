import type { Format, Reader, Redactor } from "../../../core/format.ts";
import { linesOf, MAX_RECORD_BYTES, withoutEnding } from "./lines.ts";
import { type Fields, Records } from "./record.ts";

const RECORD_START = /^JobId=\d+ UserId=/m;
/** The name and the folder may hold anything, even other keys and newlines. */
const HEAD =
  /^JobId=(\d+) UserId=(.{0,100}?)\(\d+\) GroupId=(.{0,100}?)\(\d+\) Name=(.*) (JobState=[A-Z_]+ Partition=[^ ]*(?: \w+=[^ ]*){1,10}?) WorkDir=/s;
const TAIL_START = " ReservationName=";
const TAIL_END = / ExitCode=\d+:\d+ ?$/;
const WITHHELD = "a record that could not be read was left out";

/** A record without its WorkDir, which may be secret. Before Slurm 17.11 nothing follows that. Null if it is damaged. */
function partsOf(record: string): [head: RegExpExecArray, tail: string] | null {
  const head = HEAD.exec(record);
  if (!head) return null;
  const tailAt = record.lastIndexOf(TAIL_START);
  if (tailAt < head[0].length) return [head, ""];
  const tail = record.slice(tailAt).trimEnd();
  return TAIL_END.test(tail) ? [head, tail] : null;
}

function fieldsOf([[, raw, user, group, jobname, middle], tail]: [RegExpExecArray, string]): Fields {
  const keys = new Map(
    Array.from(`${middle}${tail}`.matchAll(/(?:^| )(\w+)=([^ ]*)/g), ([, key, value]) => [key, value]),
  );
  const idOf = (whole: string, mark: string, part: string) =>
    keys.has(whole) && keys.get(whole) + mark + keys.get(part);
  const ofPart = idOf("HetJobId", "+", "HetJobOffset") || idOf("PackJobId", "+", "PackJobOffset");
  const state = keys.get("JobState");
  return {
    jobid: (keys.get("ArrayTaskId") !== "4294967294" && idOf("ArrayJobId", "_", "ArrayTaskId")) || ofPart || raw,
    jobidraw: raw,
    user,
    group,
    jobname,
    // The record of a requeue is written once the job is pending again.
    state: state === "PENDING" ? "REQUEUED" : state,
    cluster: keys.get("Cluster"),
    account: keys.get("Account"),
    partition: keys.get("Partition"),
    exitcode: keys.get("ExitCode"),
    submit: keys.get("SubmitTime"),
    start: keys.get("StartTime"),
    end: keys.get("EndTime"),
    timelimitraw: keys.get("TimeLimit"),
    nodelist: keys.get("NodeList"),
    alloccpus: keys.get("ProcCnt"),
    reqtres: keys.get("Tres"),
  };
}

/** How many lines the record at `lines[first]` has. Null if it may go on in lines that are still to come. */
function lengthOf(lines: readonly string[], first: number, isEnd: boolean): number | null {
  if (first === lines.length) return null;
  if (!RECORD_START.test(lines[first] ?? "")) return 1;
  for (let last = first; last < lines.length; last++) {
    const line = lines[last] ?? "";
    if (last > first && RECORD_START.test(line)) return last - first;
    if (TAIL_END.test(line) && line.includes(TAIL_START)) return last + 1 - first;
  }
  return isEnd ? lines.length - first : null;
}

/** A line with no ending may have been cut before the keys that tell which job it is. */
const isCutShort = (unended: string) => unended.trim() !== "" && !TAIL_END.test(unended);

function openJobcomp(records: Records): Reader {
  const readLines = (bytes: Buffer, offset: number, isEnd: boolean) => {
    const { lines, starts } = linesOf(bytes);
    let first = 0;
    for (let length = lengthOf(lines, 0, isEnd); length; length = lengthOf(lines, first, isEnd)) {
      const [record, at] = [lines.slice(first, first + length).join("\n"), offset + (starts[first] ?? 0)];
      const parts = partsOf(record);
      if (parts) records.add(fieldsOf(parts), at);
      else if (record.trim() !== "") records.skip(at, "Skipped text that is not a whole jobcomp record");
      first += length;
    }
    return starts[first] ?? bytes.length;
  };
  return {
    read: (bytes, offset) => readLines(bytes.subarray(0, bytes.lastIndexOf(10) + 1), offset, false),
    save: () => null,
    finish(rest, offset) {
      const ended = rest.lastIndexOf(10) + 1;
      const isCut = isCutShort(withoutEnding(rest.toString("latin1", ended)));
      readLines(isCut ? rest.subarray(0, ended) : rest, offset, true);
      return !isCut;
    },
  };
}

function jobcompRedactor(): Redactor {
  const held: string[] = [];
  let cut = "";
  const flush = (isEnd: boolean) => {
    let text = "";
    for (let length = lengthOf(held, 0, isEnd); length; length = lengthOf(held, 0, isEnd)) {
      const record = held.splice(0, length).join("\n");
      const parts = partsOf(record);
      text += `${parts ? parts[0][0] + parts[1] : record.trim() && WITHHELD}\n`;
    }
    return text;
  };
  return {
    line(line) {
      if (line.endsWith("\n") || !isCutShort(withoutEnding(line))) held.push(withoutEnding(line));
      else cut = RECORD_START.exec(line)?.[0] ?? WITHHELD;
      return flush(false);
    },
    end: () => flush(true) + cut,
  };
}

export const jobcompFormat: Format = {
  name: "slurm-jobcomp",
  claim: (head) => RECORD_START.exec(head.toString("latin1", 0, 8192))?.index ?? null,
  whole: false,
  datedByFile: false,
  redact: jobcompRedactor,
  maxHeldBytes: MAX_RECORD_BYTES,
  open: (file, sink) => openJobcomp(new Records("jobcomp", file, sink)),
};
