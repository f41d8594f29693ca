import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { S3Client } from "@aws-sdk/client-s3";
import { lock } from "proper-lockfile";
import type { StatusCall, StatusCommand } from "../core/system.ts";
import type { NamePatterns } from "../offline/inputs.ts";
import { Bucket } from "./bucket.ts";
import { Memory } from "./memory.ts";
import { describeFailure, type Pass, syncFiles } from "./pass.ts";
import { pollFolders, takeSnapshots } from "./snapshots.ts";
import { walk } from "./walk.ts";

/** A lock that has not been refreshed for this long was left by a run that was killed. */
const STALE_LOCK_MS = 30_000;

export interface SyncSettings extends NamePatterns, Pick<Pass, "dryRun" | "timezone" | "signal"> {
  folder: string;
  /** Null in a dry run that was given no bucket. */
  target: { s3: S3Client; bucket: string } | null;
  /** Of every key, up to and with its last `/`. */
  prefix: string;
  stateFolder: string;
  /** A new release may know more formats or more secrets, so it looks at every file again. */
  release: string;
}

export interface StatusCommands {
  asked: readonly StatusCommand[];
  timeoutSeconds: number;
}

export interface Listener extends Pick<Pass, "onOutcome" | "onProgress"> {
  onCommandFailure(call: Pick<StatusCall, "program" | "args">, reason: string): void;
  warnOnce(message: string): void;
}

/** The bucket could not be listed, so nothing was tried. */
export class BucketUnreachable extends Error {}

export class AlreadyRunning extends Error {}

/** The mirror of one folder under one prefix. */
export class Sync {
  private readonly bucket: Bucket | null;
  private readonly memory: Memory;
  /** The start of the name of each thing that this mirror keeps in the state folder. */
  private readonly state: string;

  constructor(private readonly settings: SyncSettings) {
    const { folder, target, prefix, stateFolder, release, timezone, signal } = settings;
    const identity = JSON.stringify([realpathSync(folder), target?.bucket, prefix]);
    this.state = join(stateFolder, `sync-${createHash("sha256").update(identity).digest("hex").slice(0, 16)}`);
    this.bucket = target && new Bucket(target.s3, target.bucket, prefix, signal);
    this.memory = new Memory(`${this.state}.json`, `${release} ${timezone}`);
  }

  /** Keeps other runs on the same folder and prefix out, until the function that it returns is called. */
  async lock(): Promise<() => Promise<void>> {
    if (this.settings.dryRun) return async () => {};
    mkdirSync(this.settings.stateFolder, { recursive: true, mode: 0o700 });
    try {
      // Losing the lock, as after a suspend, only risks work done twice: each object is replaced in one step.
      const release = await lock(this.state, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} });
      return () => release().catch(() => {});
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ELOCKED" ? new AlreadyRunning(`${this.state}.lock`) : error;
    }
  }

  private async foldersOf({ perFolder }: StatusCommand): Promise<string[]> {
    if (!perFolder) return [""];
    const { marks } = await walk(this.settings.folder, this.settings);
    return marks.filter(({ name }) => name === perFolder.mark).map(({ folder }) => folder);
  }

  /** The status commands that were asked for, as things stand in the folder. */
  async snapshots({ asked }: StatusCommands): Promise<StatusCall[]> {
    const calls = asked.map(async (command) =>
      (await this.foldersOf(command)).map((folder) => command.call(this.settings.folder, folder)),
    );
    return (await Promise.all(calls)).flat();
  }

  /** Runs the status commands, if any, then sends what is new. Returns how many files it gave up on unseen. */
  async runOnce(commands: StatusCommands | null, listener: Listener): Promise<{ untried: number }> {
    const { folder, dryRun, timezone, signal } = this.settings;
    const { bucket, memory } = this;
    const etags = await bucket?.list().catch((error: unknown) => {
      throw new BucketUnreachable(describeFailure(error));
    });
    const outputs = `${this.state}.output`;
    try {
      const taken = commands && !dryRun ? await this.take(commands, outputs, listener) : [];
      const startedMs = Date.now();
      const written = commands?.asked.flatMap(({ writes = [] }) => writes) ?? [];
      const { include, exclude } = this.settings;
      const tree = await walk(folder, { include: include?.length ? [...include, ...written] : include, exclude });
      for (const { flag, perFolder } of commands?.asked ?? []) {
        if (perFolder && !tree.marks.some(({ name }) => name === perFolder.mark))
          listener.warnOnce(`${flag} ${perFolder.whenNone}`);
      }
      for (const { path, cause } of tree.unreadable) listener.onOutcome(path, { action: "unreadable", reason: cause });
      const replaced = new Set(taken.map(({ path }) => path));
      const files = [...tree.files.filter(({ path }) => !replaced.has(path)), ...taken];
      const pass = { ...listener, bucket, dryRun, timezone, memory, startedMs, signal };
      const result = await syncFiles(files, etags ?? new Map(), pass);
      if (!dryRun) memory.save(tree.files);
      return result;
    } finally {
      if (!dryRun) rmSync(outputs, { recursive: true, force: true });
    }
  }

  private async take(commands: StatusCommands, folder: string, listener: Listener) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const taking = {
      folder,
      timeoutSeconds: commands.timeoutSeconds,
      signal: this.settings.signal,
      onFailure: listener.onCommandFailure,
    };
    for (const command of commands.asked) {
      if (!command.poll) continue;
      const place = {
        root: this.settings.folder,
        folders: await this.foldersOf(command),
        warn: (message: string) => listener.warnOnce(message),
      };
      await pollFolders(command.poll, place, `${this.state}.${command.flag.slice(2)}.json`, taking);
    }
    const asked = commands.asked.filter(({ poll }) => !poll);
    return takeSnapshots(await this.snapshots({ ...commands, asked }), taking);
  }
}
