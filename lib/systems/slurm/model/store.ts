import type { FactStore } from "../../../core/entity.ts";
import type { JobFact } from "./facts.ts";

const BLOCK_BYTES = 4 * 2 ** 20;
/** Before each fact's text: where the job's previous fact is (a double), its source, and the text's length. */
const HEAD_BYTES = 16;
const NONE = -1;

/**
 * Keeps each fact as the JSON of its values, outside the heap. As objects, the rows of a year take several times the
 * room, since the heap is let grow to a multiple of what is in use.
 */
export function createStore(): FactStore<JobFact> {
  const blocks: Buffer[] = [];
  const latest = new Map<string, number>();
  /** One fact of each type, for the names of its fields. All facts of a type have the same, with the type first. */
  const samples = new Map<string, [sample: JobFact, fields: string[]]>();
  let used = BLOCK_BYTES;

  function unpack(text: string): JobFact {
    const values = JSON.parse(text);
    const [sample, fields = []] = samples.get(values[0]) ?? [];
    const fact: Record<string, unknown> = { ...sample };
    for (let place = 1; place < fields.length; place++) fact[fields[place] ?? ""] = values[place] ?? undefined;
    return fact as unknown as JobFact;
  }

  return {
    add(id, source, fact) {
      if (!samples.has(fact.type)) samples.set(fact.type, [fact, Object.keys(fact)]);
      const text = JSON.stringify(Object.values(fact));
      if (used + HEAD_BYTES + 3 * text.length > BLOCK_BYTES) {
        blocks.push(Buffer.allocUnsafeSlow(BLOCK_BYTES));
        used = 0;
      }
      const block = blocks.at(-1) as Buffer;
      const length = block.write(text, used + HEAD_BYTES);
      block.writeDoubleLE(latest.get(id) ?? NONE, used);
      block.writeUInt32LE(source, used + 8);
      block.writeUInt32LE(length, used + 12);
      latest.set(id, (blocks.length - 1) * BLOCK_BYTES + used);
      used += HEAD_BYTES + length;
    },
    ids: () => latest.keys(),
    get(id) {
      const sources: [number, JobFact[]][] = [];
      for (let place = latest.get(id) ?? NONE; place !== NONE; ) {
        const [block, at] = [blocks[Math.floor(place / BLOCK_BYTES)] as Buffer, place % BLOCK_BYTES];
        const source = block.readUInt32LE(at + 8);
        if (sources.at(-1)?.[0] !== source) sources.push([source, []]);
        sources
          .at(-1)?.[1]
          .push(unpack(block.toString("utf8", at + HEAD_BYTES, at + HEAD_BYTES + block.readUInt32LE(at + 12))));
        place = block.readDoubleLE(at);
      }
      for (const [, facts] of sources) facts.reverse();
      return sources.reverse();
    },
  };
}
