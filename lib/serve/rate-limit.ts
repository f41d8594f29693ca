import type { RequestListener } from "node:http";

/** Far above what dashboards and scrapers ask, and about what one process can answer. */
export const API_REQUESTS_PER_SECOND = 2000;

const REFUSAL = { type: "about:blank", title: "Too Many Requests", status: 429 };

/** A token bucket for all clients together, as API Gateway has. It holds two seconds' worth. */
export function rateLimited(listener: RequestListener, now: () => number, perSecond: number): RequestListener {
  let tokens = 2 * perSecond;
  let filled = now();
  return (request, response) => {
    const time = now();
    tokens = Math.min(2 * perSecond, tokens + Math.max(0, time - filled) * perSecond);
    filled = time;
    if (tokens >= 1) {
      tokens--;
      return listener(request, response);
    }
    response.writeHead(429, { "content-type": "application/problem+json", "retry-after": "1" });
    response.end(JSON.stringify({ ...REFUSAL, detail: `The API's limit is ${perSecond} requests a second` }));
  };
}
