import { isFinal } from "../../../core/job.ts";
import { DAY } from "../../../util/time.ts";
import { wallTime, type Zone } from "../../../util/zone.ts";
import { isoDate } from "../model/days.ts";
import type { LiveState, QstatJob } from "../model/facts.ts";
import { entityIdOf, isArrayParent, parentOf, serverOfId, shortServer } from "../model/ids.ts";
import { pbsJobs } from "../model/job-type.ts";
import { hourId, queueHours } from "../model/queue-hours.ts";
import { qstatRedactor } from "../redact.ts";
import { snapshotFormat, UNDATED } from "./listing/snapshot-format.ts";
import { projectAccount } from "./record-values.ts";
import { coresOf, firstMachine, gpusOf, RESOURCE_KEYS } from "./resources.ts";
import { pooled } from "./text.ts";
import { durationSeconds, epoch, fromText, signed, sizeKb, type ValueReader } from "./values.ts";

type Attributes = ReadonlyMap<string, string>;

const DELETED_SUBSTATE = "91";
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const LOCAL_TIME = /^\w{3} (\w{3}) {1,2}(\d\d?) (\d\d):(\d\d):(\d\d) (\d{4})$/;

function stateOf(attributes: Attributes): LiveState {
  const letter = attributes.get("job_state") ?? "";
  if (letter === "H") return "Held";
  if (["R", "E", "B", "S", "U"].includes(letter)) return "Running";
  const isFinished = letter === "F" || letter === "X";
  if (letter === "M" || (isFinished && attributes.get("substate") === DELETED_SUBSTATE)) return "Removed";
  return isFinished || letter === "C" ? "Completed" : "Idle";
}

/** `Tue Mar  5 09:02:11 2024`, or epoch seconds. */
function timeOf(text: string | undefined, zone: Zone): number | undefined {
  const match = text ? LOCAL_TIME.exec(text) : null;
  if (!match) return fromText(epoch, text);
  const [day = 0, hour = 0, minute = 0, second = 0, year = 0] = match.slice(2).map(Number);
  const wall = wallTime(year, MONTHS.indexOf(match[1] ?? "") + 1, day, hour, minute, second);
  return wall === null ? undefined : zone.earlierInstant(wall);
}

function qstatJobOf(
  attributes: Attributes,
  zone: Zone,
  past: (text: string | undefined) => number | undefined,
): QstatJob {
  const get = (key: string) => attributes.get(key);
  const resource = (read: ValueReader<number>, key: number) => fromText(read, get(RESOURCE_KEYS[key] ?? ""));
  const state = stateOf(attributes);
  const isWaiting = state === "Held" || state === "Idle";
  return {
    type: "listed",
    at: 0,
    state,
    user: pooled(get("Job_Owner")?.split("@", 1)[0] || get("euser")),
    group: pooled(get("egroup")),
    account: pooled(get("Account_Name")) ?? projectAccount(pooled(get("project"))),
    queue: pooled(get("queue")),
    name: pooled(get("Job_Name")),
    machine: fromText(firstMachine, get("exec_host")),
    cores: coresOf(resource),
    gpus: gpusOf(resource) ?? 0,
    ctime: past(get("ctime")),
    qtime: past(get("qtime")),
    mtime: past(get("mtime")),
    start: past(get("stime") ?? get("start_time")),
    end: past(get("obittime") ?? get("comp_time")),
    exit: fromText(signed, get("Exit_status") ?? get("exit_status")),
    wall: fromText(durationSeconds, get("resources_used.walltime")),
    cpu: fromText(durationSeconds, get("resources_used.cput")),
    memoryKb: fromText(sizeKb, get("resources_used.mem")),
    virtualKb: fromText(sizeKb, get("resources_used.vmem")),
    wallAsked: fromText(durationSeconds, get("Resource_List.walltime")),
    memoryAskedKb: fromText(sizeKb, get("Resource_List.mem")),
    comment: isWaiting ? pooled(get("comment")) : undefined,
    estimatedStart: isWaiting ? timeOf(get("estimated.start_time"), zone) : undefined,
    waitingSubjobs: Number(/Queued:(\d{1,9})/.exec(get("array_state_count") ?? "")?.[1]) || undefined,
  };
}

/** Null where nothing names it. */
function serverIn(name: string | undefined): string | null {
  return pooled(shortServer(name ?? "")) ?? null;
}

export const qstatFormat = snapshotFormat("qstat", qstatRedactor, (file, sink) => {
  const jobs = new Map<string, { listed: QstatJob; server: string | null }>();
  let skipped = false;
  let tooLate: number | undefined;
  /** The time of something that has happened. */
  const past = (text: string | undefined) => {
    const time = timeOf(text, file.zone);
    if (time === undefined || time <= file.latest) return time;
    tooLate = time;
    return undefined;
  };
  return {
    entry({ name, attributes, offset }) {
      const letter = attributes.get("job_state");
      if (name !== "" && letter) {
        const listed = qstatJobOf(attributes, file.zone, past);
        const firstServer = serverIn(serverOfId(name));
        const server = serverIn(attributes.get("server")) ?? firstServer;
        if (letter === "M") listed.moved = "out";
        else if (firstServer !== null && server !== firstServer) listed.moved = "in";
        // Of a job that two servers list, the one that it left says only that, and may name either server.
        if (letter !== "M" || !jobs.has(name))
          jobs.set(pooled(name) ?? name, { listed, server: letter === "M" ? firstServer : server });
      } else {
        skipped = true;
        sink.problem({ offset, severity: "damage", code: "bad-job", message: "Skipped a job with no id or no state" });
      }
    },

    end({ server: named, complete, abridged, onlyUser }, at) {
      if (tooLate !== undefined && at !== UNDATED) {
        const message = `A job has a time on ${isoDate(tooLate / DAY)}, which was left out`;
        sink.problem({ offset: 0, severity: "notice", code: "implausible-time", message, caveat: "implausible-time" });
      }
      const listedBy = named ? shortServer(named) : undefined;
      const idsByScope = new Map<string | null, string[]>();
      const unfolded = new Set(Array.from(jobs.keys(), parentOf));
      const foldedArrays = new Set<string>();
      for (const [id, { listed, server }] of jobs) {
        const entityId = entityIdOf(id);
        const { state, wall } = listed;
        listed.at = at;
        if (abridged) Object.assign(listed, { abridged, gpus: undefined });
        listed.domain = pooled(id.slice(entityId.length));
        if (state === "Running" && wall !== undefined && at !== UNDATED) listed.start ??= at - wall;
        if (isArrayParent(id) && !unfolded.has(id) && !isFinal(state)) foldedArrays.add(entityId);
        else if (listed.waitingSubjobs) listed.waitingSubjobs = undefined;
        sink.fact(pbsJobs, entityId, listed);

        if (listed.moved === "out") continue;
        const scope = onlyUser ? `${server}/${onlyUser}` : (listedBy ?? server);
        const ids = idsByScope.get(scope) ?? [];
        idsByScope.set(scope, ids);
        ids.push(entityId);
      }
      if (idsByScope.size === 0 && complete && !skipped)
        idsByScope.set(listedBy ?? [...jobs.values()][0]?.server ?? null, []);
      // Last, so that whoever sees the snapshot also sees its jobs.
      for (const [server, ids] of idsByScope) {
        const folded = ids.filter((id) => foldedArrays.has(id));
        sink.fact(queueHours, hourId(at), { at, server, complete, ids, ...(folded.length > 0 && { folded }) });
      }
    },
  };
});
