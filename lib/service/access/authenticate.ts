import type { WaitingUploads } from "../aggregate/host-status.ts";
import type { Services } from "../services.ts";
import { verifyToken } from "../store/tokens.ts";
import { HttpError } from "./problem.ts";

/** Who is asking. */
export interface Caller {
  /** A token's id or an identity provider's subject, for logs. */
  id: string;
  /** Null allows every host. */
  hosts: readonly string[] | null;
}

export interface ApiOptions {
  /** By host, the uploads that ingest has not finished with. Only a runtime that owns the queue can tell. */
  waitingUploads?(): ReadonlyMap<string, WaitingUploads> | Promise<ReadonlyMap<string, WaitingUploads>>;
  /** Tried for a bearer token that is not one of ours. */
  verifyForeignToken?(token: string): Promise<Caller | null>;
}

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
