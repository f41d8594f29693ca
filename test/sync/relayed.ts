import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { logText, submit, T0 } from "../support/condor-log.ts";
import { countingRelay, mirrorOf, storeOf } from "./sync-support.ts";

export const EVENT = logText([submit("1.0", T0)]);
export const logOf = (bytes) => EVENT.repeat(bytes / EVENT.length);

const backing = await startBacking();
export const store = storeOf({ ...backing, s3: backing.services.s3, bucket: backing.services.settings.bucket });
afterAll(() => backing.stop());

/** A mirror of one log whose `sync` passes through a relay, and gives the bytes that were sent. */
export async function relayed(content, onData?) {
  const mirror = mirrorOf(store, { "a b.log": content });
  const file = join(mirror.folder, "a b.log");
  const relay = await countingRelay(backing.endpoint, onData);
  const sync = async (flags = []) => {
    const before = relay.bytes;
    expect(await mirror.sync(flags, { AWS_ENDPOINT_URL: relay.endpoint })).toMatchObject({ code: 0, stderr: "" });
    return relay.bytes - before;
  };
  const stored = async () => (await mirror.object("a b.log")).bytes;
  return { file, sync, stored, host: mirror.host, isMirrored: async () => (await stored()).equals(readFileSync(file)) };
}
