/** Below the SDK's 50 sockets, so that requests do not queue behind each other. */
const DEFAULT_WIDTH = 32;

/** Starts nothing after the first failure and waits for what has started, so no write outlives its caller. */
export async function inParallel<T, R>(
  inputs: readonly T[],
  work: (input: T) => Promise<R>,
  width = DEFAULT_WIDTH,
): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = inputs.entries();
  const worker = async () => {
    for (const [at, input] of queue) {
      try {
        results[at] = await work(input);
      } catch (error) {
        failures.push(error);
      }
      if (failures.length > 0) return;
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, inputs.length) }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}

export function groupsOf<T>(values: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(values.length / size) }, (_, at) => values.slice(at * size, (at + 1) * size));
}
