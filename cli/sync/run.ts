import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { StatusCommand } from "../../lib/core/system.ts";
import { causeOf } from "../../lib/offline/inputs.ts";
import { AlreadyRunning, BucketUnreachable, Sync, type SyncSettings } from "../../lib/sync/sync.ts";
import { plural } from "../../lib/util/printable.ts";
import { CommandError, EXIT } from "../errors.ts";
import { clearProgress, warn } from "../output/messages.ts";
import { type DestinationOptions, syncSettings } from "./settings.ts";
import { commandLine, Tally, type Verbosity } from "./tally.ts";

export interface SyncOptions extends DestinationOptions, Verbosity {
  watch?: boolean;
  interval: number;
  asked: readonly StatusCommand[];
  commandInterval: number;
  commandTimeout: number;
}

/** Turns what may go wrong with the bucket, the folder or the state folder into a message. */
function explained(error: unknown, { folder, target, prefix, stateFolder }: SyncSettings): CommandError {
  if (error instanceof BucketUnreachable) {
    return new CommandError(`cannot list s3://${target?.bucket}/${prefix}: ${error.message}`, EXIT.service);
  }
  if (error instanceof AlreadyRunning) {
    return new CommandError(`another sync of ${folder} is running: it holds ${error.message}`, EXIT.no);
  }
  const { syscall, path = stateFolder } = error as NodeJS.ErrnoException;
  if (!syscall) throw error;
  const isState = path.startsWith(stateFolder) || stateFolder.startsWith(path);
  if (!isState || syscall === "scandir") return new CommandError(`cannot read ${folder}: ${causeOf(error)}`);
  return new CommandError(`cannot write in ${stateFolder}: ${causeOf(error)}. Choose another folder with --state`);
}

/** Returns whether all went well. A file that cannot be read is only a warning. */
async function runOnce(sync: Sync, options: SyncOptions, withCommands: boolean, tally: Tally): Promise<boolean> {
  const commands = withCommands ? { ...options, timeoutSeconds: options.commandTimeout } : null;
  for (const snapshot of commands && options.dryRun ? await sync.snapshots(commands) : []) {
    tally.say(`would run ${commandLine(snapshot)}`);
  }
  const { untried } = await sync.runOnce(commands, tally);
  clearProgress();
  if (untried > 0) warn(`stopped with ${plural(untried, "file")} left for the next run`);
  return untried + tally.counts.failed + tally.failedCommands === 0;
}

async function watch(sync: Sync, settings: SyncSettings, options: SyncOptions): Promise<void> {
  const { signal } = settings;
  let earlier: Tally | undefined;
  let commandsDueAt = 0;
  while (!signal.aborted) {
    const [tally, startedAt] = [new Tally(options, earlier), Date.now()];
    const withCommands = startedAt >= commandsDueAt;
    try {
      await runOnce(sync, options, withCommands, tally);
      if (withCommands) commandsDueAt = startedAt + options.commandInterval * 1000;
      if (!earlier || tally.sent > 0) tally.sumUp();
      earlier = tally;
    } catch (error) {
      if (!signal.aborted) warn(`${explained(error, settings).message}; trying again in ${options.interval} s`);
    }
    await sleep(options.interval * 1000, undefined, { signal }).catch(() => {});
  }
}

export async function runSync(folder: string, options: SyncOptions): Promise<void> {
  const stopping = new AbortController();
  const settings = await syncSettings(folder, options, stopping.signal);
  const sync = new Sync(settings);
  // Each request and command listens to the signal, and there are more of them at once than Node expects.
  setMaxListeners(0, stopping.signal);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stopping.abort());
  let unlock: (() => Promise<void>) | undefined;
  try {
    unlock = await sync.lock();
    if (options.watch) return await watch(sync, settings, options);
    const tally = new Tally(options);
    const succeeded = await runOnce(sync, options, true, tally);
    tally.sumUp();
    const { skipped, ...others } = tally.counts;
    if (succeeded && Object.values(others).every((count) => count === 0)) warn(`found no log in ${folder}`);
    if (!succeeded || stopping.signal.aborted) process.exitCode = EXIT.no;
  } catch (error) {
    throw stopping.signal.aborted ? new CommandError("interrupted", EXIT.no) : explained(error, settings);
  } finally {
    await unlock?.();
    settings.target?.s3.destroy();
  }
}
