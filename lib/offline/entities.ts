import { compareSources, type EntityType, type FactStore, type Host, type Source } from "../core/entity.ts";

interface StoredFact<Fact> {
  source: number;
  fact: Fact;
  next: StoredFact<Fact> | undefined;
}

/** Links each entity's facts. An array that has grown takes room for 17, and most entities have two or three. */
function plainStore<Fact>(): FactStore<Fact> {
  const entities = new Map<string, { first: StoredFact<Fact>; last: StoredFact<Fact> }>();
  return {
    add(id, source, fact) {
      const stored = { source, fact, next: undefined };
      const ends = entities.get(id);
      if (ends) {
        ends.last.next = stored;
        ends.last = stored;
      } else entities.set(id, { first: stored, last: stored });
    },
    ids: () => entities.keys(),
    get(id) {
      const sources: [number, Fact[]][] = [];
      for (let stored = entities.get(id)?.first; stored; stored = stored.next) {
        const last = sources.at(-1);
        if (last?.[0] === stored.source) last[1].push(stored.fact);
        else sources.push([stored.source, [stored.fact]]);
      }
      return sources;
    },
  };
}

/** The facts of one type, held in memory. */
export class Entities<Fact = unknown, Item = unknown> {
  /** Rises with every change of a derived fact, so that what was computed before it can be told. */
  revision = 0;
  readonly store: FactStore<Fact>;
  private readonly derived = new Map<string, Source<Fact>[]>();

  constructor(
    private readonly type: EntityType<Fact, Item, unknown>,
    private readonly host: Host,
    private readonly sourceNames: readonly Omit<Source<Fact>, "facts">[],
  ) {
    this.store = type.createStore?.() ?? plainStore();
  }

  ids(): Iterable<string> {
    return this.derived.size === 0 ? this.store.ids() : new Set([...this.store.ids(), ...this.derived.keys()]);
  }

  items(id: string): Item[] {
    const sources = this.sources(id);
    return sources.length === 0 ? [] : this.type.resolve(id, sources, this.host);
  }

  *everyEntity(): Generator<[string, Source<Fact>[]]> {
    for (const id of this.ids()) yield [id, this.sources(id)];
  }

  private sources(id: string): Source<Fact>[] {
    const sources: Source<Fact>[] = [];
    if (this.derived.size > 0) sources.push(...(this.derived.get(id) ?? []));
    for (const [source, facts] of this.store.get(id)) {
      const name = this.sourceNames[source];
      if (name) sources.push({ path: name.path, version: name.version, facts });
    }
    return sources.length > 1 ? sources.sort(compareSources) : sources;
  }

  /** Replaces what a join said of an entity, and tells whether that changed anything. */
  derive(id: string, path: string, facts: Fact[]): boolean {
    const sources = this.derived.get(id) ?? [];
    const before = sources.find((source) => source.path === path)?.facts ?? [];
    if (JSON.stringify(before) === JSON.stringify(facts)) return false;
    const others = sources.filter((source) => source.path !== path);
    this.derived.set(id, facts.length > 0 ? [...others, { path, version: 1, facts }] : others);
    this.revision++;
    return true;
  }
}
