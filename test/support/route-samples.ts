import { ROUTES } from "../../lib/service/api/routes.ts";

/** Every route that needs a token. `values` fills its parameters; any other gets a "1", which may name nothing. */
export function dataPaths(values: Record<string, string> = {}) {
  const known = { host: "alpha", system: "condor", ...values };
  return ROUTES.filter(({ open }) => !open).map(({ path }) =>
    path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(known[name] ?? "1")),
  );
}
