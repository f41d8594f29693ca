import type { Dataset } from "../../core/dataset.ts";
import { sumOf } from "../../core/rows.ts";
import { SYSTEMS } from "../../systems/index.ts";

export interface Capacity {
  cores: number;
  /** Null unless a listing of nodes names some. */
  gpus: number | null;
  /** `seen` if any of it comes from a listing of nodes. */
  source: "stated" | "seen";
}

async function capacityOfHost(dataset: Dataset, host: string, systems: readonly string[]): Promise<Capacity | null> {
  const stated = await dataset.statedCores?.(host);
  if (stated) return { cores: stated, gpus: null, source: "stated" };
  const seen = await Promise.all(
    SYSTEMS.filter(({ name }) => systems.includes(name)).map(({ capacity }) => capacity?.(dataset, host)),
  );
  return sumOfAll(seen.map((each) => (each?.cores ? { ...each, source: "seen" } : null)));
}

/** Null if any part is unknown, as a share of only some of the cores would be too high. */
function sumOfAll(parts: readonly (Capacity | null)[]): Capacity | null {
  if (parts.length === 0 || !parts.every((part) => part !== null)) return null;
  return {
    cores: sumOf(parts, ({ cores }) => cores),
    gpus: parts.every(({ gpus }) => gpus !== null) ? sumOf(parts, ({ gpus }) => gpus ?? 0) || null : null,
    source: parts.some(({ source }) => source === "seen") ? "seen" : "stated",
  };
}

/** What these systems of these hosts can run at once. */
export async function capacityOf(dataset: Dataset, used: readonly { host: string; system: string }[]) {
  const systemsOf = (host: string) => used.flatMap((row) => (row.host === host ? row.system : []));
  const hosts = [...new Set(used.map(({ host }) => host))];
  return sumOfAll(await Promise.all(hosts.map((host) => capacityOfHost(dataset, host, systemsOf(host)))));
}
