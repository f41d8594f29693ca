import type { Database } from "../store/table.ts";
import { lastTick } from "../store/ticks.ts";

const MAX_ANSWERS = 32;

/** Answers that cannot change before the next tick does. */
export class TickCache {
  private version = 0;
  private readonly answers = new Map<string, Promise<string>>();

  constructor(private readonly database: Database) {}

  async get(key: string, compute: () => Promise<string>): Promise<string> {
    const tick = await lastTick(this.database);
    // An open tick is changing the totals, and a request that read an older tick must not store under a newer one.
    if (!tick || tick.body.rollups || tick.version < this.version) return compute();
    if (tick.version > this.version || this.answers.size >= MAX_ANSWERS) this.answers.clear();
    this.version = tick.version;
    const known = this.answers.get(key);
    if (known) return known;
    const answer = compute();
    this.answers.set(key, answer);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }
}
