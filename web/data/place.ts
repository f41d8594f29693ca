import { useEffect, useState } from "preact/hooks";
import type { Parameters } from "../../lib/client/address.ts";
import { queryString } from "../../lib/client/address.ts";

/** The view and its filters, which live after the `#` of the address. */
export interface Place {
  path: string;
  parts: string[];
  filters: Record<string, string | undefined>;
}

/** These hold across views. */
const KEPT_FILTERS = ["host", "window", "from", "to"];

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function currentPlace(): Place {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const filters = Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value !== ""));
  return { path: path || "/", parts: path.split("/").filter(Boolean).map(decoded), filters };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const update = () => setPlace(currentPlace());
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}

export function link(path: string, filters: Parameters = {}): string {
  const kept = KEPT_FILTERS.map((name) => [name, currentPlace().filters[name]]);
  return `#${path}${queryString({ ...Object.fromEntries(kept), ...filters })}`;
}

export function setFilters(changed: Parameters): void {
  const { path, filters } = currentPlace();
  location.hash = `#${path}${queryString({ ...filters, ...changed })}`;
}

/** A dashboard address, with each value encoded. */
export function address(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}
