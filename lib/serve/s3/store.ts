import type { Bucket } from "./bucket.ts";
import type { Content, Contents } from "./contents.ts";

export interface Part {
  content: Content;
  md5: string;
}

/** Kept in memory: after a restart the client is told that there is no such upload, and starts again. */
export interface Upload {
  id: string;
  key: string;
  host: string | null;
  started: number;
  headers: Record<string, string>;
  parts: Map<number, Part>;
}

export interface S3Store {
  bucket: Bucket;
  contents: Contents;
  uploads: Map<string, Upload>;
}
