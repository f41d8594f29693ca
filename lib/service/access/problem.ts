import { STATUS_CODES } from "node:http";

/** An error whose message the caller may see. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** RFC 9457. */
export function problemResponse(status: number, detail: string): Response {
  const headers = new Headers({ "content-type": "application/problem+json" });
  if (status === 401) headers.set("www-authenticate", 'Bearer realm="jobtrail"');
  if (status === 405) headers.set("allow", "GET, HEAD");
  return new Response(JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail }), {
    status,
    headers,
  });
}
