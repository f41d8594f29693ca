import { isDeepStrictEqual } from "node:util";
import { rotationOf } from "../paths.ts";
import type { Attempt } from "./attempts.ts";
import { clusterOf } from "./events.ts";

interface StreamFile {
  path: string;
  invocations?: readonly { schedId: string | null }[];
}

/** The number in `job.out.001`, or null for the plain `job.out`. */
type Rotation = number | null;

function clusterIn(file: StreamFile | undefined): string | null {
  const schedId = file?.invocations?.find((invocation) => invocation.schedId)?.schedId;
  return schedId ? clusterOf(schedId) : null;
}

/**
 * Which rotation of one job's `.out` and `.err` files belongs to each of the attempts that write to them.
 * Undefined for an attempt that has none.
 */
export function assignRotations(
  attempts: readonly Pick<Attempt, "schedId" | "post">[],
  outputs: readonly StreamFile[],
  errors: readonly StreamFile[],
): (Rotation | undefined)[] {
  const outputAt = new Map(outputs.map((file) => [rotationOf(file.path), file]));
  const present = new Set([...outputs, ...errors].map(({ path }) => rotationOf(path)));
  const clusters = attempts.map(({ schedId }) => (schedId ? clusterOf(schedId) : null));
  const known = new Set(clusters);

  // A record that names its job settles the matter. The plain file comes first here, so that a numbered one wins.
  const named = new Map<string, Rotation>();
  const taken = new Set<Rotation>();
  for (const [rotation, file] of [...outputAt].sort(([a], [b]) => (a ?? -1) - (b ?? -1))) {
    const cluster = clusterIn(file);
    if (cluster === null || !known.has(cluster)) continue;
    named.set(cluster, rotation);
    taken.add(rotation);
  }
  // In a bucket the plain file lingers after the POST script has renamed it.
  const plain = outputAt.get(null)?.invocations ?? [];
  const renamed = (file: StreamFile) => rotationOf(file.path) !== null && isDeepStrictEqual(file.invocations, plain);
  if (plain.length > 0 && outputs.some(renamed)) taken.add(null);

  const latest = clusters.findLastIndex((cluster) => cluster !== null);
  const isFree = (rotation: Rotation) => present.has(rotation) && !taken.has(rotation);
  let rotations = 0;
  return attempts.map(({ post }, index) => {
    const cluster = clusters[index];
    if (!cluster) return undefined;
    const counted = post ? rotations++ : null;
    if (typeof named.get(cluster) === "number") return named.get(cluster);
    if (counted !== null && isFree(counted)) return counted;
    return named.has(cluster) || (index === latest && isFree(null)) ? null : undefined;
  });
}
