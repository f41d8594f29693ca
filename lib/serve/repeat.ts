import type { Invocation } from "../service/time-budget.ts";

const INVOCATION_MILLISECONDS = 300_000;

/** As Lambda's context. Its time is up once the service is stopping, so a handler ends after the batch in hand. */
export function invocation(stopping: AbortSignal): Invocation {
  const deadline = Date.now() + INVOCATION_MILLISECONDS;
  return { getRemainingTimeInMillis: () => (stopping.aborted ? 0 : deadline - Date.now()) };
}

export interface Repeating {
  /** Runs the work once more, after any run that is under way. */
  run(): Promise<void>;
  /** Resolves once no run is under way. */
  idle(): Promise<void>;
}

/** Runs `work` now and then every `seconds`, never twice at once, until `stopping`. */
export function repeat(
  seconds: number,
  work: () => Promise<unknown>,
  { stopping, onError }: { stopping: AbortSignal; onError(error: unknown): void },
): Repeating {
  let last: Promise<void> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const run = () => {
    const turn = last.then(async () => void (stopping.aborted || (await work())));
    last = turn.catch(onError);
    return turn;
  };
  const runOnTime = async () => {
    const due = performance.now() + seconds * 1000;
    await run().catch(() => {});
    if (!stopping.aborted) timer = setTimeout(runOnTime, Math.max(0, due - performance.now()));
  };
  stopping.addEventListener("abort", () => clearTimeout(timer));
  void runOnTime();
  return { run, idle: () => last };
}
