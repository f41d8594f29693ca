import { gzipSync } from "node:zlib";
import type { HonoRequest } from "hono";
import { shortHash } from "../store/key-parts.ts";

export function acceptsGzip(request: HonoRequest): boolean {
  return /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(request.header("accept-encoding") ?? "");
}

/** Compresses a body once. The function that it returns sends it, or 304 to a client that has it. */
export function staticAnswer(body: string) {
  const [gzipped, etag] = [gzipSync(body, { level: 9 }), `W/"${shortHash(body)}"`];
  return (request: HonoRequest, given: Record<string, string>): Response => {
    const headers = { ...given, etag, "cache-control": "no-cache", vary: "accept-encoding" };
    if (request.header("if-none-match")?.includes(etag)) return new Response(null, { status: 304, headers });
    return acceptsGzip(request)
      ? new Response(gzipped, { headers: { ...headers, "content-encoding": "gzip" } })
      : new Response(body, { headers });
  };
}
