import type { Services } from "../services.ts";
import type { ApiOptions } from "./authenticate.ts";
import { createOidcCheck } from "./oidc.ts";
import type { OidcSettings } from "./oidc-settings.ts";

/** The authorizer and the API each verify a token themselves with this, so neither has to trust the other. */
export function acceptingOidc(services: Pick<Services, "now">, settings: OidcSettings | null): ApiOptions {
  if (!settings) return {};
  const check = createOidcCheck(settings);
  return { verifyForeignToken: (token) => check(token, services.now()) };
}
