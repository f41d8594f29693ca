import { createHash } from "node:crypto";
import { type Bucket, httpStatus, type Metadata, type StoredObject } from "./bucket.ts";
import type { Content } from "./content.ts";
import { FileChanged } from "./open-file.ts";

const MIB = 1024 * 1024;
/** S3's least size for any part but the last, and so for an object that can be appended to. */
const MIN_PART_BYTES = 5 * MIB;
const PART_BYTES = 8 * MIB;
const MAX_PARTS = 9000;

export interface Transfer {
  action: "uploaded" | "appended" | "packed" | "unchanged";
  bytesSent: number;
  /** Null in a dry run, and for a file in a pack. */
  etag: string | null;
}

export interface MirrorRequest {
  path: string;
  content: Content;
  metadata: Metadata;
  stored: StoredObject | null;
  /** Content that is no longer than the object adds nothing to it, even if its header or its time differs. */
  onlyGrows: boolean;
  /** Null for a dry run. */
  bucket: Bucket | null;
  /** Called as the work goes on, with any bytes newly sent. It may throw, to stop it. */
  onStep(bytesSent: number): void;
}

interface Survey {
  size: number;
  sha256: string;
  /** The stored object, if the content starts with all of it. */
  base: StoredObject | null;
  /** The bytes after `base`, if they are few enough to have been kept. */
  fresh: Buffer | null;
}

/**
 * Reads the content once, as an object's metadata must be known before its first byte is sent. All of the old part
 * is compared, not just its end: HTCondor and some workflow tools rewrite the start of a log in place.
 */
async function survey({ content, stored, onStep }: MirrorRequest): Promise<Survey> {
  const candidate = stored && stored.size >= MIN_PART_BYTES && stored.metadata.sha256 ? stored : null;
  const boundary = candidate?.size ?? 0;
  const hash = createHash("sha256");
  const kept: Buffer[] = [];
  let base: StoredObject | null = null;
  let size = 0;
  for await (const chunk of content()) {
    const old = chunk.subarray(0, Math.max(0, boundary - size));
    hash.update(old);
    if (old.length > 0 && size + old.length === boundary && hash.copy().digest("hex") === candidate?.metadata.sha256) {
      base = candidate;
    }
    const rest = chunk.subarray(old.length);
    hash.update(rest);
    size += chunk.length;
    if (rest.length > 0 && size - boundary <= PART_BYTES) kept.push(rest);
    onStep(0);
  }
  const isKept = base === candidate && size - boundary <= PART_BYTES;
  return { size, sha256: hash.digest("hex"), base, fresh: isKept ? Buffer.concat(kept) : null };
}

/** The bytes after `base`, in parts. The last comes only once the content has proved to be what was surveyed. */
async function* freshParts({ content, onStep }: MirrorRequest, { size, sha256, base, fresh }: Survey) {
  const partBytes = Math.max(PART_BYTES, Math.ceil(size / MAX_PARTS));
  let pending = fresh ? [fresh] : [];
  if (!fresh) {
    const hash = createHash("sha256");
    let [read, sent] = [0, base?.size ?? 0];
    for await (const chunk of content()) {
      if (read - sent > partBytes) {
        yield Buffer.concat(pending);
        onStep(read - sent);
        [pending, sent] = [[], read];
      }
      hash.update(chunk);
      if (read + chunk.length > sent) pending.push(chunk.subarray(Math.max(0, sent - read)));
      read += chunk.length;
    }
    if (hash.digest("hex") !== sha256) throw new FileChanged("it was rewritten while it was being sent");
  }
  const last = Buffer.concat(pending);
  if (last.length > 0) yield last;
  onStep(last.length);
}

async function send(request: MirrorRequest, found: Survey, metadata: Metadata): Promise<Transfer> {
  const { bucket, path } = request;
  const { size, base } = found;
  const transfer = { action: base ? "appended" : "uploaded", bytesSent: size - (base?.size ?? 0) } as const;
  if (!bucket) return { ...transfer, etag: null };
  const parts = freshParts(request, found);
  if (base || size > PART_BYTES) return { ...transfer, etag: await bucket.assemble(path, base, parts, metadata) };
  const body: Buffer[] = [];
  for await (const part of parts) body.push(part);
  return { ...transfer, etag: await bucket.put(path, Buffer.concat(body), metadata) };
}

/** Makes the object equal to the content, sending only what the bucket lacks. */
export async function mirror(request: MirrorRequest): Promise<Transfer> {
  const { stored } = request;
  const found = await survey(request);
  const metadata: Metadata = { ...request.metadata, sha256: found.sha256 };
  const isSame = (name: string) => stored?.metadata[name] === metadata[name];
  const growth = found.size - (stored?.size ?? 0);
  const addsNothing = request.onlyGrows && (growth < 0 || (growth === 0 && isSame("timezone")));
  if (stored && (addsNothing || Object.keys(metadata).every(isSame))) {
    return { action: "unchanged", bytesSent: 0, etag: stored.etag };
  }
  try {
    return await send(request, found, metadata);
  } catch (error) {
    // The object was replaced or deleted meanwhile, or this store cannot copy a part.
    if (!found.base || ![400, 403, 404, 405, 412, 501].includes(httpStatus(error) ?? 0)) throw error;
    return send(request, { ...found, base: null, fresh: null }, metadata);
  }
}
