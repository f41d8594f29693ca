import { type Context, Hono } from "hono";
import { QueryError } from "../../core/dataset.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { storedDataset } from "../store/stored-dataset.ts";
import { authenticate } from "./authenticate.ts";
import { validated } from "./parameters.ts";
import { HttpError, problemResponse } from "./problem.ts";
import type { ApiOptions, Caller, Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import { TickCache } from "./tick-cache.ts";

/** Lambda returns at most 6 MB, and wraps the body in JSON of its own first. */
const MAX_ANSWER_BYTES = 5_000_000;

const NOBODY: Caller = { id: "", hosts: [] };

const SAFE_HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

function hostCover(caller: Caller, named: readonly unknown[]): (host: string) => boolean {
  const asked = named.filter((host) => typeof host === "string");
  const allows = (host: string) => caller.hosts === null || caller.hosts.includes(host);
  const refused = asked.find((host) => !allows(host));
  if (refused !== undefined) throw new HttpError(403, `This token may not read the host ${refused}`);
  return (host) => allows(host) && asked.every((name) => name === host);
}

export function createApi(services: Services, options: ApiOptions = {}): Hono {
  const dataset = storedDataset(services);
  const cache = new TickCache(services);

  const answer = async (route: Route, { req }: Context): Promise<Response> => {
    const caller = route.open ? NOBODY : await authenticate(services, options, req.header("authorization"));
    const query = validated(route.query, req.queries());
    const params = validated(route.params, req.param());
    const covers = hostCover(caller, route.open ? [] : [query.host, params.host]);
    const hosts = async () => (await dataset.hosts()).filter(covers);
    const compute = async () => {
      const result = await route.handle({ query, params, services, dataset, options, covers, hosts });
      return route.contentType ? String(result) : JSON.stringify(result);
    };
    const cacheKey = JSON.stringify([route.path, params, query, caller.hosts]);
    const body = await (route.keptUntilTick ? cache.get(cacheKey, compute) : compute());
    if (Buffer.byteLength(body) > MAX_ANSWER_BYTES) {
      throw new HttpError(400, "The answer is larger than the limit of 5 MB: ask for less at a time");
    }
    return new Response(body, {
      headers: {
        ...SAFE_HEADERS,
        ...(await route.headers?.()),
        "content-type": route.contentType ?? "application/json",
      },
    });
  };

  const app = new Hono();
  for (const route of ROUTES) {
    app.all(route.path.replace(/\{(\w+)\}/g, ":$1"), (context) => {
      const { method } = context.req;
      return method === "GET" || method === "HEAD"
        ? answer(route, context)
        : problemResponse(405, "The API only reads");
    });
  }
  app.notFound(() => problemResponse(404, "There is no such route; /v1/openapi.json lists them"));
  app.onError((error, { req }) => {
    if (error instanceof HttpError) return problemResponse(error.status, error.message);
    if (error instanceof QueryError) return problemResponse(400, error.message);
    services.log.error("Request failed", { path: req.path, error });
    services.count(METRICS.apiErrors);
    return problemResponse(500, "The service failed; its log has the cause");
  });
  return app;
}
