import { pathNames, type Question } from "../../core/question.ts";
import * as s from "../../core/schema.ts";

type Route = Question & { open?: true };

const problem = s.object({ type: s.text(), title: s.text(), status: s.int(), detail: s.text() });

function operationOf({ path, summary, params, answer, contentType = "application/json", open }: Route) {
  const parameters = Object.entries(params).flatMap(([name, { help, json }]) => {
    const description = help.replace(/^./, (first) => first.toUpperCase());
    const parameter = { name, in: "query", required: false, description, schema: json };
    if (!pathNames(path).includes(name)) return parameter;
    // Every route takes `host` in its query, even one that has it in its path.
    return [{ ...parameter, in: "path", required: true }, ...(name === "host" ? [parameter] : [])];
  });
  const success = { description: summary, content: { [contentType]: { schema: answer.json } } };
  return {
    summary,
    security: open && [],
    parameters,
    responses: { 200: success, default: { $ref: "#/components/responses/problem" } },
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
          content: { "application/problem+json": { schema: problem.json } },
        },
      },
    },
  };
}
