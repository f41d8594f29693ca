import { createRemoteJWKSet, decodeJwt, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import type { Caller } from "./authenticate.ts";
import { isTrustedUrl, type OidcSettings } from "./oidc-settings.ts";

/** Two requests to the issuer must fit in the authorizer's time. */
const TIMEOUT_MS = 4000;
const CLOCK_TOLERANCE_SECONDS = 30;
/** No HMAC: a published key must never serve as a shared secret. */
const ALGORITHMS = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
];

async function discoverKeys(issuer: string): Promise<JWTVerifyGetKey> {
  const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const { issuer: named, jwks_uri: keysUrl } = (await response.json()) as Record<string, unknown>;
  if (named !== issuer) throw new Error(`${url} describes another issuer, ${JSON.stringify(named)}`);
  if (typeof keysUrl !== "string" || !isTrustedUrl(keysUrl)) throw new Error(`${url} gives no https jwks_uri`);
  return createRemoteJWKSet(new URL(keysUrl), { timeoutDuration: TIMEOUT_MS });
}

function claimValues(payload: JWTPayload, claim: string): unknown[] {
  // Many issuers let a user type any address.
  if (claim === "email" && payload.email_verified !== true) return [];
  const value = payload[claim];
  if (claim === "scope" && typeof value === "string") return value.split(" ");
  return Array.isArray(value) ? value : [value];
}

function callerOf(payload: JWTPayload, { claim, grants }: OidcSettings): Caller | null {
  const values = claimValues(payload, claim);
  const granted = Object.entries(grants).flatMap(([value, hosts]) => (values.includes(value) ? [hosts] : []));
  if (granted.length === 0) return null;
  return { id: String(payload.sub), hosts: granted.includes("all") ? null : [...new Set(granted.flat())].sort() };
}

/** The check gives null for a token that it refuses, and throws if the issuer's keys cannot be had. */
export function createOidcCheck(settings: OidcSettings): (token: string, now: number) => Promise<Caller | null> {
  let keys: JWTVerifyGetKey | undefined;
  const findKey: JWTVerifyGetKey = async (header, token) => {
    try {
      keys ??= await discoverKeys(settings.issuer);
      return await keys(header, token);
    } catch (cause) {
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys) throw cause;
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`The keys of the issuer ${settings.issuer} could not be fetched: ${reason}`, { cause });
    }
  };

  return async (token, now) => {
    try {
      // Someone else's token is no reason to call our issuer.
      if (decodeJwt(token).iss !== settings.issuer) return null;
      const { payload } = await jwtVerify(token, findKey, {
        issuer: settings.issuer,
        audience: settings.audience,
        algorithms: ALGORITHMS,
        requiredClaims: ["exp", "sub"],
        currentDate: new Date(now * 1000),
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      });
      return callerOf(payload, settings);
    } catch (error) {
      if (error instanceof errors.JOSEError) return null;
      throw error;
    }
  };
}
