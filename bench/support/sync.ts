import { localClients } from "../../lib/serve/clients.ts";
import type { Connection } from "../../lib/serve/connection.ts";
import { Sync } from "../../lib/sync/sync.ts";

/** The real `sync` of one folder, with its requests counted. Each pass starts from the saved notes, as under cron. */
export function meteredSync(connection: Connection, folder: string, host: string, pack: boolean) {
  const { s3Endpoint, accessKeyId, secretAccessKey, bucket } = connection;
  const { s3 } = localClients(s3Endpoint, { accessKeyId, secretAccessKey });
  const requests = { uploads: 0, heads: 0, lists: 0 };
  const kinds = { PutObjectCommand: "uploads", HeadObjectCommand: "heads", ListObjectsV2Command: "lists" } as const;
  const sizes = new Map<string, number>();
  s3.middlewareStack.add(
    (next, { commandName }) =>
      (args) => {
        const kind = kinds[commandName as keyof typeof kinds];
        if (!kind) throw new Error(`The meter has no price for ${commandName}`);
        requests[kind]++;
        const { Key, Body } = args.input as { Key: string; Body?: Buffer };
        if (Body) sizes.set(Key, Body.length);
        return next(args);
      },
    { step: "initialize" },
  );
  const fail = (message: string) => {
    throw new Error(message);
  };
  const place = { folder, target: { s3, bucket }, prefix: `logs/${host}/`, stateFolder: `${folder}.state` };
  return {
    async pass() {
      const { signal } = new AbortController();
      const sync = new Sync({ ...place, pack, signal, dryRun: false, timezone: "UTC", release: "bench" });
      const unlock = await sync.lock();
      await sync
        .runOnce(null, {
          onOutcome: (path, outcome) =>
            "reason" in outcome && outcome.action !== "expired" && fail(`${path}: ${outcome.reason}`),
          onProgress() {},
          onCommandFailure: (_call, reason) => fail(reason),
          warnOnce: fail,
        })
        .finally(unlock);
    },
    totals: () => ({ ...requests, objects: sizes.size, bucketBytes: [...sizes.values()].reduce((a, b) => a + b, 0) }),
    close: () => s3.destroy(),
  };
}
