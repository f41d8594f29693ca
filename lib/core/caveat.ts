/** Something that an answer lacks, or had to leave out. */
export interface Caveat {
  /** A stable name, such as `missing-days`. docs/promises.md lists them. */
  kind: string;
  /** Null if it is about no one host. */
  host: string | null;
  /** Names the days or files, and the cure. */
  message: string;
}
