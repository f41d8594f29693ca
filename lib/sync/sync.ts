import { createHash } from "node:crypto";
import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { S3Client } from "@aws-sdk/client-s3";
import { lock } from "proper-lockfile";
import type { StatusCall, StatusCommand } from "../core/system.ts";
import { filterOf, type NamePatterns } from "../offline/inputs.ts";
import { STATUS_COMMANDS } from "../systems/index.ts";
import { Bucket } from "./bucket.ts";
import { Memory } from "./memory.ts";
import { syncFiles } from "./pass.ts";
import { describeFailure, type Pass } from "./send.ts";
import { pollFolders, takeSnapshots } from "./snapshots.ts";
import { type LocalFile, walk } from "./walk.ts";

/** A lock that has not been refreshed for this long was left by a run that was killed. */
const STALE_LOCK_MS = 30_000;

export interface SyncSettings extends NamePatterns, Pick<Pass, "dryRun" | "pack" | "timezone" | "signal"> {
  folder: string;
  /** Null in a dry run that was given no bucket. `account` tells apart stores whose buckets have the same name. */
  target: { s3: S3Client; bucket: string; account?: string } | null;
  /** Starts with no notes, and so also sends what has expired in the bucket. */
  resend?: boolean;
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

/** The bucket could not be listed, so no upload can be expected to work. */
export class BucketUnreachable extends Error {}

function unreachable(error: unknown): never {
  throw new BucketUnreachable(describeFailure(error));
}

const shortHash = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The names of the files that status commands write, whichever run of sync asked for them. */
const STATUS_REPORTS = STATUS_COMMANDS.flatMap(({ writes = [] }) => writes);

export class AlreadyRunning extends Error {}

/** The mirror of one folder under one prefix. */
export class Sync {
  private readonly bucket: Bucket | null;
  /** Read in the first pass, when the lock is held. */
  private memory: Memory | undefined;
  /** The start of the name of each thing that this mirror keeps in the state folder. */
  private readonly state: string;

  constructor(private readonly settings: SyncSettings) {
    const { folder, target, prefix, stateFolder, signal } = settings;
    const identity = JSON.stringify([realpathSync(folder), target?.bucket, prefix]);
    this.state = join(stateFolder, `sync-${shortHash(identity)}`);
    this.bucket = target && new Bucket(target.s3, target.bucket, prefix, signal);
  }

  private loadMemory(): Memory {
    const { release, timezone, target, resend } = this.settings;
    const memory = new Memory(`${this.state}.json`, `${release} ${timezone}`, shortHash(target?.account ?? ""));
    if (resend) memory.forget();
    return memory;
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
    const { folder, dryRun, pack, timezone, signal } = this.settings;
    this.memory ??= this.loadMemory();
    const { bucket, memory } = this;
    const lists = memory.needsListing;
    if (bucket && lists) memory.noteListing(await bucket.list().catch(unreachable));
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
      const isReport = await filterOf({ include: STATUS_REPORTS });
      const reports = [...taken];
      const logs: LocalFile[] = [];
      for (const file of tree.files) if (!replaced.has(file.path)) (isReport(file.path) ? reports : logs).push(file);
      let hasFailed = false;
      const onOutcome: Pass["onOutcome"] = (path, outcome) => {
        hasFailed ||= outcome.action === "failed";
        listener.onOutcome(path, outcome);
      };
      const pass = { ...listener, onOutcome, bucket, dryRun, pack, timezone, memory, startedMs, signal };
      if (!dryRun) memory.beginSending();
      const result = await syncFiles(reports, logs, { ...pass, uploads: new Map() });
      if (!dryRun) memory.save(tree.files);
      if (hasFailed && !lists) await bucket?.check().catch(unreachable);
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
