import { createHash, randomBytes } from "node:crypto";
import { PACK_FOLDER } from "../core/format.ts";
import { encodePack, PACK_LIMITS, type PackedFile, packTime } from "../parse/file-pack.ts";
import { failure, type Pass } from "./send.ts";
import type { LocalFile } from "./walk.ts";

/** Gathers the small files that have changed, and sends them as few objects. */
export class Packer {
  private waiting: { local: LocalFile; file: PackedFile; digest: string }[] = [];
  private waitingBytes = 0;
  private lastTime = 0;

  constructor(private readonly pass: Pass) {
    for (const path of pass.memory.objects.keys()) this.lastTime = Math.max(this.lastTime, packTime(path));
  }

  async add(local: LocalFile, file: PackedFile): Promise<void> {
    const { memory, timezone, startedMs, onOutcome } = this.pass;
    const hash = createHash("sha256").update(`${timezone} ${file.modifiedMs} `).update(file.bytes);
    const digest = hash.digest("base64url").slice(0, 16);
    const { verdict } = memory.recall(local);
    if (verdict && "pack" in verdict && verdict.digest === digest && memory.objects.has(verdict.pack)) {
      memory.remember(local, verdict, startedMs);
      return onOutcome(local.path, { action: "unchanged", bytesSent: 0, etag: null });
    }
    this.waiting.push({ local, file, digest });
    this.waitingBytes += file.bytes.length + Buffer.byteLength(file.path);
    if (this.waiting.length >= PACK_LIMITS.files || this.waitingBytes >= PACK_LIMITS.bytes) await this.flush();
  }

  async flush(): Promise<void> {
    const { bucket, dryRun, memory, timezone, startedMs, signal, onOutcome } = this.pass;
    const { waiting } = this;
    [this.waiting, this.waitingBytes] = [[], 0];
    if (waiting.length === 0 || signal.aborted) return;
    // Later packs outrank earlier ones by name, even if the clock has been set back.
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    const pack = `${PACK_FOLDER}/${String(this.lastTime).padStart(13, "0")}-${randomBytes(4).toString("hex")}.pack`;
    try {
      if (bucket && !dryRun) {
        memory.noteObject(pack, await bucket.put(pack, encodePack(waiting.map(({ file }) => file)), { timezone }));
      }
    } catch (error) {
      if (!signal.aborted) onOutcome(`a pack of ${waiting.length} files`, failure(error));
      return;
    }
    for (const { local, file, digest } of waiting) {
      memory.remember(local, { pack, digest }, startedMs);
      onOutcome(local.path, { action: "packed", bytesSent: file.bytes.length, etag: null });
    }
  }
}
