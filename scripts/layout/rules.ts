import { readSource, type Source } from "./source.ts";

/** A file may import from its own part, and from the layers before its own. */
const LAYERS = [
  ["lib/util/"],
  ["lib/core/"],
  ["lib/parse/"],
  ["lib/systems/"],
  ["lib/questions/", "lib/offline/"],
  ["lib/service/", "lib/client/", "lib/sync/"],
  ["lib/serve/", "lib/index.ts"],
  ["cli/", "functions/", "infra/", "web/"],
];

/** The CDK app builds the bundles that it deploys. */
const isTooling = (from: string, to: string) =>
  to === "package.json" || (from === "infra/app.ts" && to.startsWith("scripts/"));

/** The lists of systems, questions and alert rules, and the library, which has functions for single systems. */
const MAY_NAME_SYSTEMS = /^lib\/(index\.ts|(systems|questions|questions\/alerts\/rules)\/index\.ts|client\/library\/)/;

/** DAGMan's jobs are HTCondor's. */
const BUILT_ON: Record<string, string> = { pegasus: "condor" };

const partOf = (path: string) => LAYERS.flat().find((part) => path.startsWith(part));
const layerOf = (path: string) => LAYERS.findIndex((parts) => parts.some((part) => path.startsWith(part)));
const systemOf = (path: string) => /^lib\/systems\/([^/]+)\//.exec(path)?.[1];

function* directionFaults(path: string, { imports }: Source): Generator<string> {
  if (!partOf(path)) return yield `${path}: is in no layer`;
  for (const target of imports) {
    const isBelow = partOf(target) && layerOf(target) < layerOf(path);
    if (isBelow || partOf(target) === partOf(path) || isTooling(path, target)) continue;
    yield `${path}: imports ${target}, which is not in a lower layer`;
  }
}

function* systemFaults(path: string, { imports, words }: Source, systems: ReadonlySet<string>): Generator<string> {
  if (!path.startsWith("lib/") || MAY_NAME_SYSTEMS.test(path)) return;
  const own = systemOf(path);
  const isForeign = (name = "") => systems.has(name) && name !== own && name !== BUILT_ON[own ?? ""];
  for (const target of imports.filter((each) => isForeign(systemOf(each)))) {
    yield `${path}: imports ${target}, which belongs to one system`;
  }
  for (const name of words.filter(isForeign)) yield `${path}: names the system "${name}"`;
}

/** A depth-first search, which gives one cycle for each import that closes one. */
function cycles(imports: ReadonlyMap<string, Iterable<string>>): string[] {
  const found: string[] = [];
  const visited = new Set<string>();
  function visit(path: string, trail: readonly string[]): void {
    if (trail.includes(path)) found.push(`cycle: ${[...trail.slice(trail.indexOf(path)), path].join(" -> ")}`);
    if (visited.has(path)) return;
    visited.add(path);
    for (const target of imports.get(path) ?? []) visit(target, [...trail, path]);
  }
  for (const path of imports.keys()) visit(path, []);
  return found;
}

/** Which of the service's folders imports which. They share a layer, so only a cycle is a fault. */
function serviceImports(sources: ReadonlyMap<string, Source>): Map<string, Set<string>> {
  const folderOf = (path: string) => /^lib\/service\/[^/]+\//.exec(path) ?? [];
  const graph = new Map<string, Set<string>>();
  for (const [path, { imports }] of sources) {
    const [from] = folderOf(path);
    const targets = imports.flatMap(folderOf).filter((to) => to !== from);
    if (from) graph.set(from, new Set([...(graph.get(from) ?? []), ...targets]));
  }
  return graph;
}

/** `files` gives the text of each source file by its path from the root. */
export function layoutFaults(files: Record<string, string>): string[] {
  const sources = new Map(Object.entries(files).map(([path, text]) => [path, readSource(path, text)]));
  const systems = new Set(Object.keys(files).flatMap((path) => systemOf(path) ?? []));
  return [
    ...[...sources].flatMap(([path, source]) => [
      ...directionFaults(path, source),
      ...systemFaults(path, source, systems),
    ]),
    ...cycles(new Map([...sources].map(([path, { imports }]) => [path, imports]))),
    ...cycles(serviceImports(sources)),
  ];
}
