import * as z from "zod";
import type { Dataset } from "../../core/dataset.ts";
import type { Services } from "../services.ts";

/** Who is asking. */
export interface Caller {
  /** A token's id or an identity provider's subject, for logs. */
  id: string;
  /** Null allows every host. */
  hosts: readonly string[] | null;
}

export interface WaitingUploads {
  count: number;
  lastUpload: number;
}

export interface ApiOptions {
  /** By host, the uploads that ingest has not finished with. Only a runtime that owns the queue can tell. */
  waitingUploads?(): ReadonlyMap<string, WaitingUploads> | Promise<ReadonlyMap<string, WaitingUploads>>;
  /** Tried for a bearer token that is not one of ours. */
  verifyForeignToken?(token: string): Promise<Caller | null>;
}

export interface RouteRequest<Query, Params> {
  query: Query & { host?: string };
  params: Params;
  services: Services;
  dataset: Dataset;
  options: ApiOptions;
  /** Whether a host is within both the `host` filter and the token's limits. */
  covers(host: string): boolean;
  /** The hosts with uploads that `covers` passes, sorted. */
  hosts(): Promise<string[]>;
}

type Shape = z.ZodRawShape;
type Parsed<S extends Shape> = z.output<z.ZodObject<S>>;

interface RouteParts<Query extends Shape, Params extends Shape, Result> {
  /** With `{name}` for each of `params`. A `{host}` is checked against the token like the `host` filter. */
  path: string;
  summary: string;
  /** `host` is added to these, and any other name is refused. */
  query?: Query;
  params?: Params;
  /** Describes the answer in the OpenAPI document; tests check answers against it. */
  response: z.ZodType<Result>;
  /** When set, `handle` gives the body as text. The default is JSON. */
  contentType?: string;
  headers?(): Promise<Record<string, string>>;
  /** Needs no token, so it must show no data. */
  open?: true;
  /** The answer rests on sheets alone, so it is kept until the next tick. */
  keptUntilTick?: true;
  handle(request: RouteRequest<Parsed<Query>, Parsed<Params>>): Promise<Result>;
}

/** One GET route. The API, its OpenAPI document and the gateway's routes are all made from these. */
export interface Route extends Omit<RouteParts<Shape, Shape, unknown>, "query" | "params"> {
  query: z.ZodObject;
  params: z.ZodObject;
}

const hostFilter = z.string().min(1).max(255).optional().describe("Only this submit host");

export function route<Result, Query extends Shape = Record<never, never>, Params extends Shape = Record<never, never>>(
  parts: RouteParts<Query, Params, Result>,
): Route {
  return {
    ...(parts as unknown as Route),
    query: z.strictObject({ host: hostFilter, ...parts.query }),
    params: z.object({ ...parts.params }),
  };
}
