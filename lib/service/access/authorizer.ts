import type { Services } from "../services.ts";
import type { ApiOptions } from "./authenticate.ts";
import { authenticate } from "./authenticate.ts";
import { HttpError } from "./problem.ts";

interface AuthorizerEvent {
  headers?: Record<string, string | undefined>;
}

/** `caller` goes to the gateway's access log, and nowhere else. */
type Verdict = { isAuthorized: false } | { isAuthorized: true; context: { caller: string } };

/**
 * Turns away bad tokens at the gateway. Its verdict is cached by token, so it must not depend on the route or the
 * host: those are the API's to check. A failure is thrown, which gives a 500 and is not cached as a refusal.
 */
export function createAuthorizer(services: Services, options: ApiOptions) {
  return async ({ headers }: AuthorizerEvent): Promise<Verdict> => {
    try {
      const { id } = await authenticate(services, options, headers?.authorization);
      return { isAuthorized: true, context: { caller: id } };
    } catch (error) {
      if (error instanceof HttpError) return { isAuthorized: false };
      throw error;
    }
  };
}
