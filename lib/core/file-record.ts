export interface Problem {
  /** Bytes from the start of the file, after unpacking and turning UTF-16 into UTF-8. */
  offset: number;
  /** `damage` means that some of the file was skipped; a `notice` lost nothing. */
  severity: "damage" | "notice";
  /** A stable name, such as `stray-line`. */
  code: string;
  message: string;
  /** The kind of caveat that answers carry because of it, such as `implausible-time`. */
  caveat?: string;
}

export const FILE_STATUSES = ["read", "partial", "unknown", "refused"] as const;
type FileStatus = (typeof FILE_STATUSES)[number];

/** A file keeps this many of its problems, and counts the rest. */
export const PROBLEMS_KEPT = 20;

/** How much of one file was read, and what was wrong with it. */
export interface FileRecord {
  host: string;
  path: string;
  system: string | null;
  format: string | null;
  status: FileStatus;
  size: number;
  /** Counted like a problem's offset, so it passes `size` in a gzip file. */
  bytesRead: number;
  modified: number;
  timezone: string;
  /** Neither the file nor its host names a zone. */
  timezoneAssumed: boolean;
  problems: Problem[];
  problemCount: number;
}
