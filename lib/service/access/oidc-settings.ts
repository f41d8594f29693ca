import * as z from "zod";

export const OIDC_VARIABLE = "JOBTRAIL_OIDC";

/** Whose signed tokens are accepted besides jobtrail's own, and what they may read. */
export interface OidcSettings {
  /** Exactly as in the tokens' `iss` claim. */
  issuer: string;
  audience: string;
  /** The claim that `grants` is keyed by, such as `groups`, `wlcg.groups`, `scope`, `email` or `sub`. */
  claim: string;
  /** For each value of that claim, the hosts that it may read. A token with none of these values is refused. */
  grants: Record<string, "all" | string[]>;
}

/** Keys fetched over plain HTTP could be swapped on the way. */
export function isTrustedUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || (protocol === "http:" && ["127.0.0.1", "[::1]", "localhost"].includes(hostname));
}

/** @internal Left out of the published types, whose users do not have zod. */
export const oidcSchema: z.ZodType<OidcSettings> = z.strictObject({
  issuer: z.string().refine(isTrustedUrl, "must be an https URL"),
  audience: z.string().min(1),
  claim: z.string().min(1),
  grants: z
    .record(z.string().min(1), z.union([z.literal("all"), z.array(z.string().min(1)).min(1)]))
    .refine((grants) => Object.keys(grants).length > 0, "must name at least one value of the claim"),
});

export function oidcSettingsFrom(environment: Record<string, string | undefined>): OidcSettings | null {
  const text = environment[OIDC_VARIABLE];
  if (!text) return null;
  try {
    return oidcSchema.parse(JSON.parse(text));
  } catch (cause) {
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : "it is not JSON";
    throw new Error(`The environment variable ${OIDC_VARIABLE} is wrong: ${reason}`, { cause });
  }
}
