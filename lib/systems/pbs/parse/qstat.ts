import { wallTime, type Zone } from "../../../util/zone.ts";
import type { LiveState, QstatJob } from "../model/facts.ts";
import { entityIdOf, shortServer } from "../model/ids.ts";
import { pbsJobs } from "../model/job-type.ts";
import { hourId, queueHours } from "../model/queue-hours.ts";
import { snapshotFormat } from "./listing/snapshot-format.ts";
import { projectAccount } from "./record-values.ts";
import { CORE_SOURCES, firstMachine, isCoreCount } from "./resources.ts";
import { pooled } from "./text.ts";
import { durationSeconds, epoch, fromText, signed, sizeKb } from "./values.ts";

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

function qstatJobOf(attributes: Attributes, zone: Zone): QstatJob {
  const get = (key: string) => attributes.get(key);
  const state = stateOf(attributes);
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
    cores: CORE_SOURCES.map(({ key, read }) => fromText(read, get(key))).find(isCoreCount),
    ctime: timeOf(get("ctime"), zone),
    qtime: timeOf(get("qtime"), zone),
    mtime: timeOf(get("mtime"), zone),
    start: timeOf(get("stime") ?? get("start_time"), zone),
    end: timeOf(get("obittime") ?? get("comp_time"), zone),
    exit: fromText(signed, get("Exit_status") ?? get("exit_status")),
    wall: fromText(durationSeconds, get("resources_used.walltime")),
    cpu: fromText(durationSeconds, get("resources_used.cput")),
    memoryKb: fromText(sizeKb, get("resources_used.mem")),
    virtualKb: fromText(sizeKb, get("resources_used.vmem")),
    wallAsked: fromText(durationSeconds, get("Resource_List.walltime")),
    memoryAskedKb: fromText(sizeKb, get("Resource_List.mem")),
    comment: state === "Held" ? pooled(get("comment")) : undefined,
  };
}

/** Null where nothing names it. A moved job names the server that it went to. */
function serverOf(id: string, attributes: Attributes): string | null {
  if (attributes.get("job_state") === "M") return null;
  return pooled(shortServer(attributes.get("server") ?? id.split(".", 2)[1] ?? "")) ?? null;
}

export const qstatFormat = snapshotFormat("qstat", (file, sink) => {
  const jobs = new Map<string, { listed: QstatJob; server: string | null }>();
  return {
    entry({ name, attributes, offset }) {
      if (name !== "" && attributes.get("job_state")) {
        jobs.set(pooled(name) ?? name, {
          listed: qstatJobOf(attributes, file.zone),
          server: serverOf(name, attributes),
        });
      } else
        sink.problem({ offset, severity: "damage", code: "bad-job", message: "Skipped a job with no id or no state" });
    },

    end({ server: named, complete }, at) {
      const listedBy = named ? shortServer(named) : undefined;
      const unfinished = new Map<string | null, string[]>();
      for (const [id, { listed, server }] of jobs) {
        const entityId = entityIdOf(id);
        const { state, wall } = listed;
        listed.at = at;
        listed.domain = pooled(id.slice(entityId.length));
        if (state === "Running" && wall !== undefined) listed.start ??= at - wall;
        sink.fact(pbsJobs, entityId, listed);

        if (state === "Removed" && server === null) continue;
        const ids = unfinished.get(listedBy ?? server) ?? [];
        unfinished.set(listedBy ?? server, ids);
        if (state !== "Completed" && state !== "Removed") ids.push(entityId);
      }
      if (unfinished.size === 0 && complete) unfinished.set(listedBy ?? null, []);
      // Last, so that whoever sees the snapshot also sees its jobs.
      for (const [server, ids] of unfinished) sink.fact(queueHours, hourId(at), { at, server, complete, ids });
    },
  };
});
