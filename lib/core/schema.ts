// The shapes of answers. One declaration gives the TypeScript type, the JSON Schema of the OpenAPI document and the
// order of CSV columns. Nothing is validated with them, so a validation library would only slow the command's start.

export type JsonSchema = Record<string, unknown>;

export interface Schema<T = unknown> {
  /** For the compiler only. */
  readonly type?: [T];
  readonly json: JsonSchema;
  readonly isOptional?: boolean;
}

export type Fields = Record<string, Schema>;
export type Infer<S extends Schema> = NonNullable<S["type"]>[0];

type Flat<T> = { [K in keyof T]: T[K] } & {};
export type ObjectOf<F extends Fields> = Flat<
  { -readonly [K in keyof F as F[K] extends { isOptional: true } ? never : K]: Infer<F[K]> } & {
    -readonly [K in keyof F as F[K] extends { isOptional: true } ? K : never]?: Infer<F[K]>;
  }
>;

export function describe<S extends Schema>(schema: S, description: string | undefined): S {
  return description ? { ...schema, json: { ...schema.json, description } } : schema;
}

export function orNull<T>({ json }: Schema<T>, description?: string): Schema<T | null> {
  return describe({ json: { anyOf: [json, { type: "null" }] } }, description);
}

export function optional<T>(schema: Schema<T>): Schema<T> & { isOptional: true } {
  return { ...schema, isOptional: true };
}

const scalar =
  <T>(type: string | string[]) =>
  (description?: string): Schema<T> =>
    describe({ json: { type } }, description);

export const text = scalar<string>("string");
export const int = scalar<number>("integer");
export const number = scalar<number>("number");
export const boolean = scalar<boolean>("boolean");
export const textOrNull = scalar<string | null>(["string", "null"]);
export const intOrNull = scalar<number | null>(["integer", "null"]);
export const numberOrNull = scalar<number | null>(["number", "null"]);

export function oneOf<const T extends string>(values: readonly T[], description?: string): Schema<T> {
  return describe({ json: { type: "string", enum: values } }, description);
}

export function list<T>(item: Schema<T>, description?: string): Schema<T[]> {
  return describe({ json: { type: "array", items: item.json } }, description);
}

export function record<T>(value: Schema<T>, description?: string): Schema<Record<string, T>> {
  return describe({ json: { type: "object", additionalProperties: value.json } }, description);
}

/** A record with a value for each of `keys`. */
export function recordOf<K extends string, T>(keys: readonly K[], value: Schema<T>, description?: string) {
  const json = { ...record(value, description).json, propertyNames: oneOf(keys).json, required: keys };
  return { json } as Schema<Record<K, T>>;
}

/** Counts by key, with no entry for a key that has none. */
export function countsOf<K extends string>(keys: readonly K[]): Schema<Partial<Record<K, number>>> {
  return { json: { ...record(int()).json, propertyNames: oneOf(keys).json } };
}

/** `fields` can be spread into a larger object. */
export function object<F extends Fields>(fields: F, description?: string): Schema<ObjectOf<F>> & { fields: F } {
  const properties = Object.fromEntries(Object.entries(fields).map(([name, { json }]) => [name, json]));
  return describe({ fields, json: { type: "object", properties, required: namesOf({ fields }) } }, description);
}

/** The fields that are always there, in order. CSV columns are public, so a new field goes last. */
export function namesOf<F extends Fields>({ fields }: { fields: F }): (keyof F & string)[] {
  return Object.keys(fields).filter((name) => !fields[name]?.isOptional);
}

export const next = textOrNull("Pass it as `cursor` for the next page; null after the last");
