import pLimit from "p-limit";
import type { Parameters } from "../../lib/client/address.ts";
import type { Snapshot } from "../../lib/client/html/snapshot-format.ts";
import { getFromService } from "../../lib/client/http.ts";
import { ServiceError } from "../../lib/client/service-error.ts";
import type { AnswerOf, ParamsOf } from "../../lib/core/question.ts";
import type { Questions } from "../../lib/questions/index.ts";

/** Only the questions' types are imported, so the page names each by its path. */
export type Path = Questions[keyof Questions]["path"];
type QuestionAt<P extends Path> = Extract<Questions[keyof Questions], { path: P }>;
export type AnswerAt<P extends Path> = AnswerOf<QuestionAt<P>>;
/** A value may also be text from the page's address, which the service checks. */
export type ParamsAt<P extends Path> = {
  [Name in keyof ParamsOf<QuestionAt<P>>]: ParamsOf<QuestionAt<P>>[Name] | string;
};

/** Where answers come from: the service, or the report file itself. */
export interface Source {
  snapshot: Snapshot | null;
  get(path: Path, parameters: Parameters, signal: AbortSignal): Promise<unknown>;
}

/** The service's functions are few, and other viewers need them too. */
const REQUESTS_AT_ONCE = 3;
const RETRY_DELAYS_MS = [300, 1000];

/** `getFromService` retries while the service is busy. A browser does not say why a connection failed, so it gives up there. */
async function retried(get: () => Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await get();
    } catch (error) {
      if (signal.aborted || !(error instanceof ServiceError && [0, 500].includes(error.status))) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
  return get();
}

export function serviceSource(token: string, onRefused: () => void): Source {
  // Relative, so that the page works under any path that a proxy gives it.
  const url = new URL(".", location.origin + location.pathname).href;
  const inTurn = pLimit(REQUESTS_AT_ONCE);
  return {
    snapshot: null,
    get: (path, parameters, signal) =>
      retried(() => inTurn(() => getFromService({ url, token }, { path }, parameters, signal)), signal).catch(
        (error: Error) => {
          const isMalformed = !/^[!-~]+$/.test(token);
          const { status, detail } = error instanceof ServiceError ? error : { status: null, detail: undefined };
          // The gateway's authorizer refuses a token with a 403 that has no detail.
          if (isMalformed || status === 401 || (status === 403 && !detail)) onRefused();
          if (status === null) throw error;
          throw new ServiceError(
            detail ?? (status ? `The service answered ${status}.` : "The service did not answer."),
            status,
          );
        },
      ),
  };
}
