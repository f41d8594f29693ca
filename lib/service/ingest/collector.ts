import type { EntityType } from "../../core/entity.ts";
import type { Problem } from "../../core/file-record.ts";
import type { Sink } from "../../core/format.ts";
import type { EntityRef } from "../../core/system.ts";
import { addProblem, type Problems } from "../../parse/read-status.ts";
import { hideSecretsIn } from "../../parse/secrets.ts";
import type { EntityUpdate } from "../store/cursors.ts";

/** A prime, so that the samples do not fall in step with a pattern in the log. */
const SAMPLE_EVERY = 7;

/** Gathers what a reader emits into the updates of the next batch. */
export class Collector implements Sink {
  /** About the size of the facts as JSON. */
  factBytes = 0;
  private factCount = 0;
  private sampledBytes = 0;
  private updates = new Map<string, EntityUpdate>();
  private provisionalProblems: Problems | null = null;

  /** Each entity in `provisional` gets an update even with no new facts, which withdraws its provisional ones. */
  constructor(
    readonly problems: Problems,
    provisional: readonly EntityRef[],
  ) {
    for (const { kind, id } of provisional) this.updateOf(kind, id);
  }

  get entityCount(): number {
    return this.updates.size;
  }

  /** `problems`, and the provisional ones. */
  get allProblems(): Problems {
    return this.provisionalProblems ?? this.problems;
  }

  fact<Fact>(kind: EntityType<Fact, unknown, unknown>, id: string, fact: Fact): void {
    this.updateOf(kind.name, id)[this.provisionalProblems ? "tail" : "facts"].push(hideSecretsIn(fact));
    if (this.factCount++ % SAMPLE_EVERY === 0) this.sampledBytes = JSON.stringify(fact).length;
    this.factBytes += this.sampledBytes;
  }

  problem(problem: Problem): void {
    addProblem(this.allProblems, problem);
  }

  /** Facts and problems from here on are provisional: they are withdrawn if the file grows. */
  beginProvisional(): void {
    this.provisionalProblems = structuredClone(this.problems);
  }

  take(): EntityUpdate[] {
    const updates = [...this.updates.values()];
    this.updates = new Map();
    this.factBytes = 0;
    return updates;
  }

  private updateOf(kind: string, id: string): EntityUpdate {
    const key = `${kind}/${id}`;
    let update = this.updates.get(key);
    if (!update) {
      update = { kind, id, facts: [], tail: [] };
      this.updates.set(key, update);
    }
    return update;
  }
}
