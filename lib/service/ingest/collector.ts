import type { EntityType } from "../../core/entity.ts";
import type { Problem } from "../../core/file-record.ts";
import type { Sink } from "../../core/format.ts";
import type { EntityRef } from "../../core/system.ts";
import { addProblem, type Problems } from "../../parse/read-status.ts";
import type { EntityUpdate } from "../store/cursors.ts";

/** A prime, so that the samples do not fall in step with a pattern in the log. */
const SAMPLE_EVERY = 7;

/** Gathers what a reader emits into the pieces of the next batch. */
export class Collector implements Sink {
  /** About the size of the facts as JSON. */
  factBytes = 0;
  private factCount = 0;
  private sampledBytes = 0;
  private pieces = new Map<string, EntityUpdate>();
  private tailProblems: Problems | null = null;

  /** Subjects in `tails` get a piece even if nothing new is said of them, which takes their old tail back. */
  constructor(
    readonly problems: Problems,
    tails: readonly EntityRef[],
  ) {
    for (const { kind, id } of tails) this.updateOf(kind, id);
  }

  get subjectCount(): number {
    return this.pieces.size;
  }

  /** `problems`, and those of the tail. */
  get allProblems(): Problems {
    return this.tailProblems ?? this.problems;
  }

  fact<Fact>(kind: EntityType<Fact, unknown, unknown>, id: string, fact: Fact): void {
    this.updateOf(kind.name, id)[this.tailProblems ? "tail" : "facts"].push(fact);
    if (this.factCount++ % SAMPLE_EVERY === 0) this.sampledBytes = JSON.stringify(fact).length;
    this.factBytes += this.sampledBytes;
  }

  problem(problem: Problem): void {
    addProblem(this.allProblems, problem);
  }

  /** What comes from here on is taken back if the file grows. */
  beginTail(): void {
    this.tailProblems = structuredClone(this.problems);
  }

  take(): EntityUpdate[] {
    const pieces = [...this.pieces.values()];
    this.pieces = new Map();
    this.factBytes = 0;
    return pieces;
  }

  private updateOf(kind: string, id: string): EntityUpdate {
    const key = `${kind}/${id}`;
    let update = this.pieces.get(key);
    if (!update) {
      update = { kind, id, facts: [], tail: [] };
      this.pieces.set(key, update);
    }
    return update;
  }
}
