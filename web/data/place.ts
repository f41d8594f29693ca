import { useLayoutEffect, useState } from "preact/hooks";
import { type Parameters, queryString } from "../../lib/client/address.ts";

/** The view and its filters, which live after the `#` of the address. */
export interface Place {
  path: string;
  parts: string[];
  filters: Record<string, string | undefined>;
  /** Where the page stood when it was left, if Back or Forward has led here. */
  scrolledTo?: number;
}

/** The browser remembers these, for addresses that do not give them. */
const REMEMBERED_FILTERS = ["owner", "tz"];
/** These hold across views. */
const KEPT_FILTERS = ["host", "window", "from", "to", ...REMEMBERED_FILTERS];

/** Null where the browser's settings forbid it. */
function storage(): Storage | null {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function readPlace(): Place {
  const [, path = "", query = ""] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const remembered = REMEMBERED_FILTERS.map((name) => [name, storage()?.getItem(`jobtrail-${name}`)]);
  const filters = Object.fromEntries([...remembered, ...new URLSearchParams(query)].filter(([, value]) => value));
  return { path: path || "/", parts: path.split("/").filter(Boolean).map(decoded), filters };
}

let shown = readPlace();
let show: (place: Place) => void = () => {};

/** Tells one entry of the tab's history from another with the same address. */
function historyEntry(): number {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state;
}

export function usePlace(): Place {
  const [place, setPlace] = useState(readPlace);
  useLayoutEffect(() => {
    // The browser would scroll before the view is drawn.
    history.scrollRestoration = "manual";
    const scrolls = new Map<number, number>();
    let entry = historyEntry();
    const update = () => {
      scrolls.set(entry, scrollY);
      entry = historyEntry();
      setPlace({ ...readPlace(), scrolledTo: scrolls.get(entry) });
    };
    show = setPlace;
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  shown = place;
  return place;
}

export function link(path: string, filters: Parameters = {}): string {
  const kept = KEPT_FILTERS.map((name) => [name, shown.filters[name]]);
  return `#${path}${queryString({ ...Object.fromEntries(kept), ...filters })}`;
}

export function setFilters(changed: Parameters): void {
  for (const name of REMEMBERED_FILTERS) {
    if (name in changed) storage()?.setItem(`jobtrail-${name}`, String(changed[name] ?? ""));
  }
  changeAddress(changed);
}

/** As `setFilters`, but the browser remembers none of them. */
export function changeAddress(changed: Parameters): void {
  const { path, filters } = readPlace();
  const hash = `#${path}${queryString({ ...filters, ...changed })}`;
  // Clearing a filter that was only remembered leaves the address as it is.
  if (hash === (location.hash || "#/")) show(readPlace());
  else location.hash = hash;
}

/** A dashboard address, with each value encoded. */
export function address(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}
