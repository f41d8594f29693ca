/** The file is past a limit, or cannot be read at all. What was read before it stands. */
export class LimitExceeded extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Packed data is cut short or corrupt. All that could be unpacked has been given. */
export class BrokenPacking extends Error {
  readonly code: string;

  constructor(packing: string, cause: string) {
    super(`The ${packing} data is damaged or cut short (${cause})`);
    this.code = `broken-${packing}`;
  }
}

/** Why reading stopped before the file's end. */
export type Fault = LimitExceeded | BrokenPacking;

export function isFault(error: unknown): error is Fault {
  return error instanceof LimitExceeded || error instanceof BrokenPacking;
}

/** Whatever an unpacking library throws is damage to the file. */
export function asFault(packing: string, error: unknown): Fault {
  return isFault(error) ? error : new BrokenPacking(packing, (error as Error).message);
}
