import type { Parameters, Snapshot } from "../../lib/client/html/snapshot-format.ts";

/** Where answers come from: the service, or the report file itself. */
export interface Source {
  snapshot: Snapshot | null;
  get(route: string, parameters: Parameters, signal: AbortSignal): Promise<unknown>;
}

export class AnswerError extends Error {
  constructor(
    /** 0 when the service did not answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function queryString(parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** Shorter than the pause between refreshes, each of which drops the requests before it. */
const PATIENCE_MILLISECONDS = 50_000;

export function serviceSource(token: string, onRefused: () => void): Source {
  return {
    snapshot: null,
    async get(route, parameters, signal) {
      // Relative, so that the page works under any path that a proxy gives it.
      const request = fetch(`.${route}${queryString(parameters)}`, {
        headers: { authorization: `Bearer ${token}` },
        signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MILLISECONDS)]),
      });
      const response = await request.catch(() => Promise.reject(new AnswerError(0, "The service did not answer.")));
      const body = await response.json().catch(() => null);
      if (response.ok && body) return body;
      // The gateway's authorizer refuses a token with a 403 that has no detail.
      if (response.status === 401 || (response.status === 403 && !body?.detail)) onRefused();
      throw new AnswerError(response.status, body?.detail ?? `The service answered ${response.status}.`);
    },
  };
}
