export const EXIT = {
  ok: 0,
  /** The answer to a question is no, or part of the work failed. */
  no: 1,
  usage: 2,
  service: 3,
  /** With `--strict`: the answer was printed, and has a caveat. */
  caveat: 4,
  bug: 70,
} as const;

/** A failure that the user can mend: it is shown as one message, with no stack trace. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.usage,
  ) {
    super(message);
  }
}
