const LONG_READ_BYTES = 16 * 1024 * 1024;

/**
 * On a large log, V8's optimiser takes nearly as much processor time as the reading does, mostly to compile the same
 * functions again inside their callers. With less of that it is done sooner and the code is no slower.
 * V8's flags are no stable interface, so they are set only in the release that this was measured on (Node 20).
 */
export async function prepareToRead(bytes: number): Promise<void> {
  // The buffers of a small log then come from Node's pool, where each would otherwise be allocated by itself.
  Buffer.poolSize = 128 * 1024;
  if (bytes < LONG_READ_BYTES || !process.versions.v8.startsWith("11.")) return;
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--max-inlined-bytecode-size=100 --no-turbo-loop-peeling");
}
