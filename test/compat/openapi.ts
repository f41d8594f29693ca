const typesOf = (schema) => [schema.type ?? []].flat();
const valuesOf = (schema) => schema.enum ?? ("const" in schema ? [schema.const] : null);
const LOWER_BOUNDS = ["minimum", "minLength"];
const UPPER_BOUNDS = ["maximum", "maxLength"];

/** A schema's alternatives, with references followed. */
function alternatives(schema, document) {
  if (schema.$ref) {
    const keys = schema.$ref.split("/").slice(1);
    return alternatives(
      keys.reduce((part, key) => part[key], document),
      document,
    );
  }
  return (schema.anyOf ?? schema.oneOf)?.flatMap((each) => alternatives(each, document)) ?? [schema];
}

/** What a client written from the OpenAPI document `before` would miss in `now`. */
export function openApiBreaks(before, now): string[] {
  function schemaBreaks(oldSchema, newSchema, path: string): string[] {
    if (!newSchema) return [`${path} is gone`];
    const candidates = alternatives(newSchema, now);
    return alternatives(oldSchema, before).flatMap((old) => {
      const sameType = candidates.filter((each) => typesOf(old).some((type) => typesOf(each).includes(type)));
      const lost = typesOf(old).filter((type) => !sameType.flatMap(typesOf).includes(type));
      if (lost.length > 0) return [`${path} is no longer ${lost.join(" or ")}`];
      const breaks = sameType.map((each) => detailBreaks(old, each, path));
      return breaks.sort((a, b) => a.length - b.length)[0] ?? [];
    });
  }

  function detailBreaks(old, current, path: string): string[] {
    const values = valuesOf(current);
    const lostValues = values ? (valuesOf(old) ?? ["any value"]).filter((value) => !values.includes(value)) : [];
    const tightened = [
      ...LOWER_BOUNDS.filter((bound) => current[bound] > old[bound]),
      ...UPPER_BOUNDS.filter((bound) => current[bound] < old[bound]),
    ];
    const optional = (old.required ?? []).filter(
      (key) => current.properties?.[key] && !current.required?.includes(key),
    );
    return [
      ...lostValues.map((value) => `${path} no longer has ${value}`),
      ...tightened.map((bound) => `${path} has a tighter ${bound}`),
      ...optional.map((key) => `${path}.${key} may be missing`),
      ...Object.entries(old.properties ?? {}).flatMap(([key, field]) =>
        schemaBreaks(field, current.properties?.[key], `${path}.${key}`),
      ),
      ...["items", "additionalProperties"]
        .filter((key) => old[key])
        .flatMap((key) => schemaBreaks(old[key], current[key], `${path}[]`)),
    ];
  }

  return Object.entries(before.paths).flatMap(([route, { get: old }]) => {
    const current = now.paths[route]?.get;
    if (!current) return [`${route} is gone`];
    const find = (operation, parameter) =>
      operation.parameters?.find((each) => each.name === parameter.name && each.in === parameter.in);
    return [
      ...old.parameters.flatMap((each) =>
        schemaBreaks(each.schema, find(current, each)?.schema, `${route}?${each.name}`),
      ),
      ...(current.parameters ?? [])
        .filter((each) => each.required && !find(old, each)?.required)
        .map(({ name }) => `${route}?${name} is now required`),
      ...Object.entries(old.responses[200].content).flatMap(([type, { schema = {} }]) =>
        schemaBreaks(
          schema,
          current.responses[200].content[type] && (current.responses[200].content[type].schema ?? {}),
          `${route} answer`,
        ),
      ),
    ];
  });
}
