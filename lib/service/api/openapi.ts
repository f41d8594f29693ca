import * as z from "zod";
import type { Route } from "./route.ts";

const problem = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

function jsonSchema(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override: ({ jsonSchema: part }) => {
      // Later versions may add fields, and the bounds of a safe integer tell a reader nothing.
      if (part.additionalProperties === false) delete part.additionalProperties;
      if (part.minimum === Number.MIN_SAFE_INTEGER) delete part.minimum;
      if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    },
  });
  return described;
}

function parametersOf(values: z.ZodObject, place: "path" | "query") {
  return Object.entries<z.ZodType>(values.shape).map(([name, value]) => {
    const { description, ...schema } = jsonSchema(value, "input");
    return { name, in: place, required: !value.safeParse(undefined).success, description, schema };
  });
}

function operationOf(route: Route) {
  const content = { [route.contentType ?? "application/json"]: { schema: jsonSchema(route.response, "output") } };
  return {
    summary: route.summary,
    security: route.open ? [] : undefined,
    parameters: [...parametersOf(route.params, "path"), ...parametersOf(route.query, "query")],
    responses: { 200: { description: route.summary, content }, default: { $ref: "#/components/responses/problem" } },
  };
}

export function openApiDocument(routes: readonly Route[]) {
  return {
    openapi: "3.1.0",
    info: {
      title: "jobtrail",
      version: "1",
      description: "Times are epoch seconds. What the logs do not say is null.",
      license: { name: "Apache-2.0", identifier: "Apache-2.0" },
    },
    security: [{ token: [] }],
    paths: Object.fromEntries(routes.map((route) => [route.path, { get: operationOf(route) }])),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        problem: {
          description:
            "400 for wrong input, 401 without a valid token, 403 for another's host, 404 for what is unknown",
          content: { "application/problem+json": { schema: jsonSchema(problem, "output") } },
        },
      },
    },
  };
}
