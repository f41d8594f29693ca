import { shortServer } from "../../model/ids.ts";
import { linesOf } from "../text.ts";
import { type Entry, endsLine, type Listing, newEntry, type OnEntry, type Span, setAttribute } from "./listing.ts";

/** From the line that names the server, which only the table of `qstat -a`, `-u`, `-n` and the like has. */
export const JOB_TABLE_START =
  /^(?:[\w.-]{1,300}:.{0,500}\r?\n(?: .{0,200}\r?\n){1,3})?Job ?I[Dd] +(?:Name +User|Username +Queue).{0,200}\r?\n-{3}/im;
export const NODE_TABLE_START = /^vnode +state +(?:njobs|OS) .{0,200}\r?\n-{3}/m;

const SERVER_LINE = /^([\w.-]+):(?: |$)/;
const STATE = /^[A-Z]$/;
const NODE_LIST = /^[\w.[\]-]+\/\d/;

function entryOf(name: string, offset: number, cells: Record<string, string | undefined>): Entry {
  const entry = newEntry(name, offset);
  for (const [key, cell] of Object.entries(cells)) if (cell && cell !== "--") setAttribute(entry, key, cell);
  return entry;
}

/** `id name user time S queue`. A name may hold spaces. */
function defaultCells(cells: readonly string[]) {
  const [owner, cput, state = "", queue] = cells.slice(-4);
  if (cells.length < 6 || !STATE.test(state)) return {};
  return {
    Job_Name: cells.slice(1, -4).join(" "),
    Job_Owner: owner,
    "resources_used.cput": cput,
    job_state: state,
    queue,
  };
}

/** `id user queue name session nodes tasks memory time S elapsed`. A number that fills its column may be cut. */
function alternateCells(cells: readonly string[], tasksWidth: number) {
  const stateAt = cells.findIndex((cell, at) => at >= 9 && STATE.test(cell));
  if (stateAt === -1) return {};
  const [tasks = "", memory, time = ""] = cells.slice(stateAt - 3);
  return {
    Job_Owner: cells[1],
    queue: cells[2],
    Job_Name: cells.slice(3, stateAt - 5).join(" "),
    "Resource_List.ncpus": tasks.length < tasksWidth ? tasks : undefined,
    "Resource_List.mem": memory,
    "Resource_List.walltime": /^\d+:\d\d$/.test(time) ? `${time}:00` : /:\d\d:\d\d$/.test(time) ? time : undefined,
    job_state: cells[stateAt],
  };
}

/** The id less whatever part of it may be cut, or null if its server's short name cannot be restored. */
function uncutId(cell: string, width: number, server: string | undefined): string | null {
  if (!cell.endsWith("*") && cell.length < width) return cell;
  const [number, name, ...domain] = cell.replace(/\*$/, "").split(".");
  if (domain.length > 0) return [number, name, ...domain.slice(0, -1)].join(".");
  const short = server?.split(".", 1)[0];
  return name !== undefined && short?.startsWith(name) ? `${number}.${short}` : null;
}

/** Plain `qstat`, and `qstat -a`. With `-f -F json`, the latter is followed by JSON that lists no job. */
export function readJobTable({ bytes, from }: Span, onEntry: OnEntry): Listing {
  const listing: Listing = { complete: endsLine(bytes), abridged: true };
  const users = new Set<string | undefined>();
  let server: string | undefined;
  let widths: number[] = [];
  let job: Entry | undefined;
  for (const [line, offset] of linesOf(bytes, from)) {
    const cells = line.trim().split(/\s+/, 100);
    const [first = "", second] = cells;
    if (job && /^ {2,4}\S/.test(line) && !first.startsWith('"')) {
      // `-n` and `-s` add a line each.
      if (first !== "--" && !NODE_LIST.test(first)) setAttribute(job, "comment", line);
      continue;
    }
    if (job) onEntry(job);
    job = undefined;
    const timestamp = /^"timestamp":(\d{1,11}),$/.exec(first + (second ?? ""))?.[1];
    if (timestamp) listing.timestamp = Number(timestamp);
    else if (line.startsWith("---")) widths = cells.map((dashes) => dashes.length);
    else if (SERVER_LINE.test(line)) server = first.slice(0, -1);
    else if (/^\d/.test(line)) {
      const id = uncutId(first, widths[0] ?? 0, server);
      if (id === null)
        listing.lacks =
          "has ids that may be cut short, so a job that other files know may count twice: use qstat -f or -w";
      const known = widths.length > 6 ? alternateCells(cells, widths[6] ?? 0) : defaultCells(cells);
      users.add(known.Job_Owner);
      // A name that is cut short must not overwrite the whole one from the accounting.
      if (known.Job_Owner?.endsWith("*")) known.Job_Owner = undefined;
      job = entryOf(id ?? first.replace(/\*$/, ""), offset, { ...known, server: server && shortServer(server) });
    }
  }
  if (job) onEntry(job);
  // `qstat -u` prints the same table as `qstat -a`.
  if (widths.length > 6 && users.size === 1) [listing.onlyUser] = users;
  listing.complete &&= users.size > 0;
  return listing;
}

/** `pbsnodes -aS` and `-aSj`. */
export function readNodeTable({ bytes, from }: Span, onEntry: OnEntry): Listing {
  const copies = new Map<string, number>();
  for (const [line, offset] of linesOf(bytes, from)) {
    const [name = "", state] = line.split(/\s+/, 2);
    const free = / (-?\d+\/\d+) +-?\d+\/\d+ +-?\d+\/\d+(?: |$)/.exec(line);
    const total = free ? null : / \d+[a-z ]?b +(\d+) +\d+ +\d+(?: +(.*))?$/.exec(line);
    if (!free && !total) continue;
    // Names are cut at 15 characters, after which several may be alike.
    const copy = (copies.get(name) ?? 0) + 1;
    copies.set(name, copy);
    const cells = { state, "ncpus f/t": free?.[1], ncpus: total?.[1], comment: total?.[2] };
    onEntry(entryOf(copy > 1 ? `${name} (${copy})` : name, offset, cells));
  }
  return { complete: endsLine(bytes) };
}
