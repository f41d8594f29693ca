interface GatewayEvent {
  routeKey?: string;
  rawPath: string;
  pathParameters?: Record<string, string | undefined> | null;
}

/**
 * An HTTP API decodes `rawPath` before it routes and passes it on, so an id's `/`, `%` or `#` would be read as part of
 * the address. This writes the path again from the route that matched and its values.
 */
export function encodedPath({ routeKey, rawPath, pathParameters }: GatewayEvent): string {
  const route = routeKey?.split(" ")[1];
  if (!route || !pathParameters) return rawPath;
  return route.replace(/\{(\w+)\+?\}/g, (_, name: string) => encodeURIComponent(pathParameters[name] ?? ""));
}
