import { spawn } from "node:child_process";
import { closeSync, openSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { StatusCall } from "../core/system.ts";
import type { LocalFile } from "./walk.ts";

const COMMANDS_AT_ONCE = 4;
const MAX_OUTPUT_BYTES = 2 * 1024 ** 3;

export interface Taking {
  /** A private, empty folder: the output still has its secrets. */
  folder: string;
  timeoutSeconds: number;
  signal: AbortSignal;
  onFailure(snapshot: StatusCall, reason: string): void;
}

/** Resolves with why the command failed, or null. */
function run({ program, args }: StatusCall, output: number, { folder, timeoutSeconds, signal }: Taking) {
  return new Promise<string | null>((settle) => {
    // In a session of its own it cannot ask for a passphrase, and a wrapper script can be stopped with its children.
    const child = spawn(program, args, { cwd: folder, detached: true, stdio: ["ignore", "pipe", "pipe"] });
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
