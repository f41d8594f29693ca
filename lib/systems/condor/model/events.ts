import {
  ABORTED,
  CLUSTER_REMOVE,
  CLUSTER_SUBMIT,
  EVICTED,
  EXECUTABLE_ERROR,
  EXECUTE,
  GLOBUS_SUBMIT,
  GRID_SUBMIT,
  HELD,
  RECONNECT_FAILED,
  RELEASED,
  SHADOW_EXCEPTION,
  SUBMIT,
  TERMINATED,
} from "./codes.ts";

/** What an event says beyond its code and time. */
export interface EventDetails {
  /** The code of the event that a 028 describes. */
  trigger?: number;
  site?: string;
  machine?: string;
  imageSizeKb?: number;
  memoryUsedMb?: number;
  memoryRequestedMb?: number;
  cpusUsed?: number;
  cpusRequested?: number;
  /** Of the run in a 004, of all runs in a 005. */
  cpuSeconds?: number;
  /** A 004 of a job that exited and will be tried again. */
  requeued?: true;
  exitCode?: number;
  exitSignal?: number;
  holdReason?: string;
  holdCode?: number;
  holdSubcode?: number;
  user?: string;
  group?: string;
  account?: string;
  name?: string;
  dagNode?: string;
}

/** The fact that is kept of an event. Part of the stored format. */
export interface CondorEvent extends EventDetails {
  code: number;
  at: number;
  /** The file's zone at that time, in seconds east of UTC; absent for 0. */
  utcOffset?: number;
  /** The log gave no year. */
  yearGuessed?: true;
}

/** Events come in two shapes with all their fields, which keeps the engine fast. JSON leaves undefined ones out. */
export function newBriefEvent(code: number, at: number): CondorEvent {
  return {
    code,
    at,
    utcOffset: undefined,
    yearGuessed: undefined,
    trigger: undefined,
    site: undefined,
    machine: undefined,
    imageSizeKb: undefined,
    memoryUsedMb: undefined,
  };
}

export function newEvent(code: number, at: number): CondorEvent {
  return {
    code,
    at,
    utcOffset: undefined,
    yearGuessed: undefined,
    trigger: undefined,
    site: undefined,
    machine: undefined,
    imageSizeKb: undefined,
    memoryUsedMb: undefined,
    memoryRequestedMb: undefined,
    cpusUsed: undefined,
    cpusRequested: undefined,
    cpuSeconds: undefined,
    requeued: undefined,
    exitCode: undefined,
    exitSignal: undefined,
    holdReason: undefined,
    holdCode: undefined,
    holdSubcode: undefined,
    user: undefined,
    group: undefined,
    account: undefined,
    name: undefined,
    dagNode: undefined,
  };
}

/** Only these events bring a job into being or change its state. */
export function changesState(code: number): boolean {
  switch (code) {
    case SUBMIT:
    case EXECUTE:
    case EXECUTABLE_ERROR:
    case EVICTED:
    case TERMINATED:
    case SHADOW_EXCEPTION:
    case ABORTED:
    case HELD:
    case RELEASED:
    case GLOBUS_SUBMIT:
    case RECONNECT_FAILED:
    case GRID_SUBMIT:
      return true;
    default:
      return false;
  }
}

/** A cluster's life has the same bounds as a job's, so the two are merged by the same rules. */
export function beginsLife(code: number): boolean {
  return code === SUBMIT || code === CLUSTER_SUBMIT;
}

export function endsLife(code: number): boolean {
  return code === TERMINATED || code === ABORTED || code === CLUSTER_REMOVE;
}

export function hasLabels(event: EventDetails): boolean {
  return (event.user ?? event.group ?? event.account ?? event.name ?? event.dagNode) !== undefined;
}

export function hasRequests(event: EventDetails): boolean {
  return (event.memoryRequestedMb ?? event.cpusRequested) !== undefined;
}
