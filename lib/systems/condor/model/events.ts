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
  gpusRequested?: number;
  /** What the slot held. */
  cores?: number;
  gpus?: number;
  /** Why a run was lost, or the job removed. */
  reason?: string;
  /** The address that a job was submitted at. */
  schedd?: string;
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
  /** Set if `at` cannot be true: the time to use in its place. */
  fallbackAt?: number;
}

/** Every event has one of two fixed sets of fields, which keeps V8's property access fast. JSON omits undefined ones. */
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
    cores: undefined,
    gpus: undefined,
    schedd: undefined,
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
    cores: undefined,
    gpus: undefined,
    schedd: undefined,
    memoryRequestedMb: undefined,
    cpusUsed: undefined,
    cpusRequested: undefined,
    gpusRequested: undefined,
    reason: undefined,
    fallbackAt: undefined,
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

export function hasLabels(event: EventDetails): boolean {
  return (event.user ?? event.group ?? event.account ?? event.name ?? event.dagNode) !== undefined;
}

export function hasRequests(event: EventDetails): boolean {
  return (event.memoryRequestedMb ?? event.cpusRequested ?? event.gpusRequested) !== undefined;
}

/** `first`, with the details that only `second` has. */
export function filledIn(first: CondorEvent, second: CondorEvent): CondorEvent {
  let event = first;
  for (const name in second) {
    const field = name as keyof CondorEvent;
    if (second[field] !== undefined && event[field] === undefined) event = { ...event, [field]: second[field] };
  }
  return event;
}

/** The part of a schedd's address that outlasts a restart. */
export function scheddMachine(schedd: string | undefined): string | undefined {
  return schedd?.slice(0, schedd.lastIndexOf("/")).replace(/\/$/, "");
}

export function mayBeSameSchedd(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}
