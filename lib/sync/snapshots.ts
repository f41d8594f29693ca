import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { PollingRound, StatusCall, StatusCommand } from "../core/system.ts";
import type { Json } from "../util/json.ts";
import type { LocalFile } from "./walk.ts";

const COMMANDS_AT_ONCE = 4;
const MAX_OUTPUT_BYTES = 2 * 1024 ** 3;
const MAX_CAPTURED_BYTES = 32 * 1024 ** 2;

export interface Taking {
  /** A private, empty folder: the output still has its secrets. */
  folder: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  onFailure: PollingRound["fail"];
}

/** Resolves with why the command failed, or null. */
function run(
  { program, args, env }: Parameters<PollingRound["run"]>[0],
  output: number,
  { folder, timeoutSeconds, signal }: Taking,
) {
  return new Promise<string | null>((settle) => {
    // In a session of its own it cannot ask for a passphrase, and a wrapper script can be stopped with its children.
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...process.env, ...env },
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let [bytes, complaint] = [0, ""];
    const finish = (reason: string | null) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      child.stdout.destroy();
      child.stderr.destroy();
      settle(reason);
    };
    const stop = (reason: string) => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
      finish(reason);
    };
    const onAbort = () => stop("was interrupted");
    const timer = setTimeout(stop, timeoutSeconds * 1000, `did not finish in ${timeoutSeconds} s`);
    signal.addEventListener("abort", onAbort);
    child.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      try {
        if (bytes > MAX_OUTPUT_BYTES) stop("printed more than the limit of 2 GB");
        else writeFileSync(output, chunk);
      } catch (error) {
        stop(`printed what could not be saved: ${(error as Error).message}`);
      }
    });
    child.stderr.on("data", (chunk: Buffer) => {
      complaint = `${complaint}${chunk}`.slice(-300);
    });
    child.on("error", (error: NodeJS.ErrnoException) =>
      finish(error.code === "ENOENT" ? "was not found on the PATH" : `could not be run: ${error.message}`),
    );
    child.on("close", (code, killedBy) => {
      const lastLine = complaint.trim().split("\n").at(-1);
      finish(code === 0 ? null : `ended with ${killedBy ?? `exit code ${code}`}${lastLine ? `: ${lastLine}` : ""}`);
    });
  });
}

/** The output of each command that succeeded. A failed one gives nothing, as half a list of jobs would mislead. */
export async function takeSnapshots(snapshots: readonly StatusCall[], taking: Taking): Promise<LocalFile[]> {
  const limit = pLimit(COMMANDS_AT_ONCE);
  const take = async (snapshot: StatusCall, index: number): Promise<LocalFile[]> => {
    if (taking.signal.aborted) return [];
    const location = join(taking.folder, `${index}.txt`);
    const output = openSync(location, "w", 0o600);
    const failure = await run(snapshot, output, taking).finally(() => closeSync(output));
    if (failure === null && statSync(location).size === 0) writeFileSync(location, snapshot.whenSilent ?? "");
    if (failure === null) return [{ path: snapshot.path, location, stats: statSync(location), inWorkflow: false }];
    if (!taking.signal.aborted) taking.onFailure(snapshot, failure);
    return [];
  };
  return (await Promise.all(snapshots.map((snapshot, index) => limit(take, snapshot, index)))).flat();
}

/** Notes only save work, so any that cannot be read count as none. */
function notesIn(path: string): Json {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return null;
  }
}

/** One round of a command that does its own polling, with its notes kept in the file at `notesPath`. */
export async function pollFolders(
  poll: NonNullable<StatusCommand["poll"]>,
  place: Pick<PollingRound, "root" | "folders" | "warn">,
  notesPath: string,
  taking: Taking,
): Promise<void> {
  let calls = 0;
  const capture: PollingRound["run"] = async (call) => {
    taking.signal.throwIfAborted();
    const location = join(taking.folder, `call-${calls++}`);
    const file = openSync(location, "w", 0o600);
    const failure = await run(call, file, taking).finally(() => closeSync(file));
    taking.signal.throwIfAborted();
    const output = statSync(location).size > MAX_CAPTURED_BYTES ? null : readFileSync(location, "utf8");
    rmSync(location);
    return output === null ? { output: "", failure: "printed more than the limit of 32 MB" } : { output, failure };
  };
  const round = {
    ...place,
    scratch: taking.folder,
    now: () => Date.now() / 1000,
    run: capture,
    fail: taking.onFailure,
  };
  writeFileSync(`${notesPath}.new`, JSON.stringify(await poll(round, notesIn(notesPath))), { mode: 0o600 });
  renameSync(`${notesPath}.new`, notesPath);
}
