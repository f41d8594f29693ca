/** The file is past a limit, or cannot be read at all. What was read before it stands. */
export class LimitExceeded extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The gzip stream is cut short or corrupt. All that could be unpacked has been given. */
export class BrokenPacking extends Error {}
