export type Parameters = Record<string, string | number | boolean | null | undefined>;

export function queryString(parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  return given.length > 0 ? `?${query}` : "";
}

/** A question's path with its `{name}`s filled in, and the other parameters as the query. */
export function addressOf(path: string, params: object): string {
  const query: Parameters = { ...params };
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = query[name];
    query[name] = undefined;
    return encodeURIComponent(value ?? "");
  });
  return filled + queryString(query);
}
