import type { Token } from "../store/tokens.ts";

export function tokenState({ revoked, expires }: Token, now: number): "valid" | "expired" | "revoked" {
  return revoked !== null ? "revoked" : now < (expires ?? Infinity) ? "valid" : "expired";
}
