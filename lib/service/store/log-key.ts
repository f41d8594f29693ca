export const LOGS_PREFIX = "logs/";

export interface LogFile {
  host: string;
  path: string;
}

export function logKey({ host, path }: LogFile): string {
  return `${LOGS_PREFIX}${host}/${path}`;
}

/** Null for a key that is not `logs/<host>/<path>`, and for the folder markers that some clients write. */
export function parseLogKey(key: string): LogFile | null {
  // An absolute path may follow the host's slash. One that begins with two slashes would pass for a join's.
  const [, host, path] = /^logs\/([^/]+)\/(\/?[^/].*)$/s.exec(key) ?? [];
  return host && path && !path.endsWith("/") ? { host, path } : null;
}
