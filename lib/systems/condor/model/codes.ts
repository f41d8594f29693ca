export const SUBMIT = 0;
export const EXECUTE = 1;
export const EXECUTABLE_ERROR = 2;
export const EVICTED = 4;
export const TERMINATED = 5;
export const IMAGE_SIZE = 6;
export const SHADOW_EXCEPTION = 7;
export const GENERIC = 8;
export const ABORTED = 9;
export const HELD = 12;
export const RELEASED = 13;
export const GLOBUS_SUBMIT = 17;
export const RECONNECT_FAILED = 24;
export const GRID_SUBMIT = 27;
export const JOB_AD = 28;
export const CLUSTER_SUBMIT = 35;
export const CLUSTER_REMOVE = 36;

/** Only these events create a job or change its state. */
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

/** A cluster is submitted and ends as a job does, so the same rules merge the events of both. */
export function isSubmit(code: number): boolean {
  return code === SUBMIT || code === CLUSTER_SUBMIT;
}

export function isEnd(code: number): boolean {
  return code === TERMINATED || code === ABORTED || code === CLUSTER_REMOVE;
}
