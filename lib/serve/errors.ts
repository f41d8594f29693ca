/** A reason not to serve that the user can mend. */
export class ServeError extends Error {}

export class FolderInUse extends ServeError {}

/** LevelDB gives the system's message and no code, and wraps it in a `cause` when opening. */
export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(error.message) || isDiskFull(error.cause);
}

/** Says in a user's words why the data folder cannot be used. */
export function storageError(folder: string, cause: unknown): ServeError {
  const root = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
  if (root instanceof Error && "code" in root && root.code === "LEVEL_LOCKED") {
    return new FolderInUse(`another jobtrail serve is using ${folder}. Stop it, or choose another folder.`, { cause });
  }
  if (isDiskFull(cause)) {
    const advice = "Free some space and start again: no acknowledged upload is lost.";
    return new ServeError(`the disk that holds ${folder} is full. ${advice}`, { cause });
  }
  return new ServeError(`cannot use the data folder ${folder}: ${root instanceof Error ? root.message : root}`, {
    cause,
  });
}
