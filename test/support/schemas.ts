import * as z from "zod";

/** The answer as its declared schema reads it: this throws on a field that is wrong, missing or not declared. */
export function asDeclared({ answer: schema }, answer) {
  const closed = JSON.parse(JSON.stringify(schema.json), (_name, part) =>
    part?.properties && part.type ? { additionalProperties: false, ...part } : part,
  );
  return z.fromJSONSchema(closed).parse(answer);
}
