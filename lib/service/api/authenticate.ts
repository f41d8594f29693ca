import type { Services } from "../services.ts";
import { verifyToken } from "../store/tokens.ts";
import { HttpError } from "./problem.ts";
import type { ApiOptions, Caller } from "./route.ts";

export async function authenticate(
  services: Services,
  options: ApiOptions,
  authorization: string | undefined,
): Promise<Caller> {
  const secret = /^Bearer +(\S+)$/i.exec(authorization?.trim() ?? "")?.[1];
  if (!secret) throw new HttpError(401, "Send a token in the header `Authorization: Bearer <token>`");
  const caller = (await verifyToken(services, secret, services.now())) ?? (await options.verifyForeignToken?.(secret));
  if (!caller) throw new HttpError(401, "The token is unknown, expired or revoked");
  return caller;
}
