import { gzipSync } from "node:zlib";
import { type Context, Hono } from "hono";
import type { Activity } from "../../core/activity.ts";
import type { Basis } from "../../core/caveat.ts";
import { QueryError } from "../../core/dataset.ts";
import { checked } from "../../core/params.ts";
import { NotFoundError } from "../../core/question.ts";
import { entryOf } from "../../core/rows.ts";
import { hideSecretsIn } from "../../parse/secrets.ts";
import { caveatsOf } from "../../questions/caveats.ts";
import type { ApiOptions, Caller } from "../access/authenticate.ts";
import { authenticate } from "../access/authenticate.ts";
import { HttpError, problemResponse } from "../access/problem.ts";
import { listChanges, tickDetail } from "../aggregate/changes.ts";
import { hostStatuses } from "../aggregate/host-status.ts";
import { listAlerts } from "../alerts/list.ts";
import type { Services } from "../services.ts";
import { METRICS } from "../settings.ts";
import { hiddenHosts } from "../store/host-settings.ts";
import { storedDataset } from "../store/stored-dataset.ts";
import { ROUTES, type Route } from "./routes.ts";
import { acceptsGzip, staticAnswer } from "./static-answer.ts";
import { TickCache } from "./tick-cache.ts";

/** Lambda returns at most 6 MB, and wraps the body in JSON of its own first. */
const MAX_ANSWER_BYTES = 5_000_000;

/** With no tick, an answer can still change with the hour, or with a file's time. This divides an hour. */
const KEPT_SECONDS = 600;

const NOBODY: Caller = { id: "", hosts: [] };

const SAFE_HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

function hostCover(caller: Caller, named: readonly unknown[]): (host: string) => boolean {
  const asked = named.filter((host) => typeof host === "string");
  const allows = (host: string) => caller.hosts === null || caller.hosts.includes(host);
  const refused = asked.find((host) => !allows(host));
  if (refused !== undefined) throw new HttpError(403, `This token may not read the host ${refused}`);
  return (host) => allows(host) && asked.every((name) => name === host);
}

function queryOf(request: Context["req"]): Record<string, string | undefined> {
  const repeated = Object.entries(request.queries()).find(([, values]) => values.length > 1);
  if (repeated) throw new HttpError(400, `${repeated[0]} is given more than once`);
  return request.query();
}

/** One job with all its runs cannot be asked for in parts. Lambda carries compressed bytes as base64. */
function largeAnswer(request: Context["req"], body: string, headers: Record<string, string>): Response {
  const gzipped = acceptsGzip(request) && gzipSync(body, { level: 1 });
  if (!gzipped || (gzipped.length * 4) / 3 > MAX_ANSWER_BYTES) {
    const cure = `ask for less at a time${gzipped ? "" : ", or accept gzip"}`;
    throw new HttpError(400, `The answer is larger than the limit of 5 MB: ${cure}`);
  }
  return new Response(gzipped, { headers: { ...headers, "content-encoding": "gzip" } });
}

function storedActivity(services: Services, options: ApiOptions, covers: (host: string) => boolean): Activity {
  return {
    hosts: async () =>
      (await hostStatuses(services, await options.waitingUploads?.())).filter(({ host }) => covers(host)),
    ticks: (filters) => listChanges(services, filters, covers),
    tick: (tick, filters) => tickDetail(services, tick, filters, covers),
    alerts: (filters) => listAlerts(services, services.now(), covers, filters),
  };
}

export function createApi(services: Services, options: ApiOptions = {}): Hono {
  const cache = new TickCache(services);
  const unchanging = new Map<Route, Promise<ReturnType<typeof staticAnswer>>>();

  const answer = async (route: Route, { req }: Context): Promise<Response> => {
    const caller = route.open ? NOBODY : await authenticate(services, options, req.header("authorization"));
    const query = queryOf(req);
    const params = checked(route.params, { ...query, ...req.param() });
    const allows = hostCover(caller, route.open ? [] : [query.host, params.host]);
    const compute = async () => {
      const dataset = storedDataset(services, new Map());
      const [known, hidden] = route.open
        ? [[], []]
        : await Promise.all([dataset.hosts(), params.host === undefined ? hiddenHosts(services) : []]);
      const covers = (host: string) => allows(host) && !hidden.some((name) => name === host);
      const hosts = known.filter(covers);
      const activity = storedActivity(services, options, covers);
      const now = services.now();
      const caveats = (basis: Basis) => caveatsOf(dataset, { ...basis, hosts, now });
      const result = await route.run({ dataset, hosts, now, activity, caveats }, params as never);
      if (route.contentType) return String(result);
      // What an earlier release stored may still hold secrets.
      return JSON.stringify(route.open ? result : hideSecretsIn(result));
    };
    const headers = {
      ...SAFE_HEADERS,
      ...(await route.headers?.()),
      "content-type": route.contentType ?? "application/json",
    };
    if (route.unchanging) return (await entryOf(unchanging, route, () => compute().then(staticAnswer)))(req, headers);
    const cacheKey = JSON.stringify([route.path, params, caller.hosts, Math.floor(services.now() / KEPT_SECONDS)]);
    const body = await (route.keptUntilTick ? cache.get(cacheKey, compute) : compute());
    return Buffer.byteLength(body) > MAX_ANSWER_BYTES
      ? largeAnswer(req, body, headers)
      : new Response(body, { headers });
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
    if (error instanceof QueryError) return problemResponse(error instanceof NotFoundError ? 404 : 400, error.message);
    services.log.error("Request failed", { path: req.path, error });
    services.count(METRICS.apiErrors);
    return problemResponse(500, "The service failed; its log has the cause");
  });
  return app;
}
