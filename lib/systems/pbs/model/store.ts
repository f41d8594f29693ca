import type { FactStore } from "../../../core/entity.ts";
import { IdNumbers } from "../../../util/id-numbers.ts";
import { blankRecord, isMain, type JobFact, type JobRecord } from "./facts.ts";

/** V8 never copies an array of this size. */
const PAGE_BITS = 15;
const PAGE_VALUES = 1 << PAGE_BITS;
/** The most that one fact may take. */
const FACT_VALUES = 32;
const NONE = -1;

// A fact is stored as: where its job's fact before is, its source, then itself or the number of a record's parts.
const [STAMP, REQUEST, USE] = [1, 2, 3];

function partsOf(r: JobRecord): number {
  if ((r.end ?? r.exit ?? r.wall ?? r.cpu ?? r.memoryKb ?? r.virtualKb) !== undefined) return USE;
  const name = r.user ?? r.group ?? r.account ?? r.name ?? r.machine;
  const amount = r.cores ?? r.gpus ?? r.ctime ?? r.qtime ?? r.start ?? r.wallAsked ?? r.memoryAskedKb;
  return (name ?? amount) === undefined ? STAMP : REQUEST;
}

/**
 * Holds the values of the common accounting records in long arrays. As objects, they kept the garbage collector busy
 * for a fifth of a report's time.
 */
export class PackedRecords implements FactStore<JobFact> {
  private readonly jobs = new IdNumbers();
  /** Where each job's last fact is. */
  private readonly lastFacts: number[] = [];
  private readonly pages: unknown[][] = [];
  private free = 0;
  /** The page and value being written or read. */
  private page: unknown[] = [];
  private place = 0;

  add(id: string, source: number, fact: JobFact): void {
    if (this.free + FACT_VALUES > this.pages.length * PAGE_VALUES) {
      this.free = this.pages.length * PAGE_VALUES;
      this.pages.push(new Array(PAGE_VALUES).fill(undefined));
    }
    const job = this.jobs.add(id);
    this.seek(this.free);
    this.put(this.lastFacts[job] ?? NONE);
    this.put(source);
    if ("fileStart" in fact && isMain(fact.type) && !fact.unended) this.pack(fact);
    else this.put(fact);
    this.lastFacts[job] = this.free;
    this.free += this.place - (this.free & (PAGE_VALUES - 1));
  }

  ids(): Iterable<string> {
    return this.jobs.ids;
  }

  get(id: string): [source: number, facts: JobFact[]][] {
    const sources: [number, JobFact[]][] = [];
    let facts: JobFact[] = [];
    let lastSource = NONE;
    for (let address = this.lastFacts[this.jobs.find(id)] ?? NONE; address !== NONE; ) {
      this.seek(address);
      address = this.take();
      const source = this.take<number>();
      if (source !== lastSource) {
        lastSource = source;
        facts = [];
        sources.push([source, facts]);
      }
      const fact = this.take<number | JobFact>();
      facts.push(typeof fact === "number" ? this.unpack(fact) : fact);
    }
    for (const source of sources) source[1].reverse();
    return sources.reverse();
  }

  private seek(address: number): void {
    this.page = this.pages[address >>> PAGE_BITS] as unknown[];
    this.place = address & (PAGE_VALUES - 1);
  }

  private put(value: unknown): void {
    this.page[this.place++] = value;
  }

  private take<Value>(): Value {
    return this.page[this.place++] as Value;
  }

  private pack(record: JobRecord): void {
    const parts = partsOf(record);
    this.put(parts);
    this.put(record.type);
    this.put(record.at);
    this.put(record.fileStart);
    this.put(record.utcOffset);
    this.put(record.domain);
    this.put(record.queue);
    if (parts === STAMP) return;
    this.put(record.user);
    this.put(record.group);
    this.put(record.account);
    this.put(record.name);
    this.put(record.machine);
    this.put(record.cores);
    this.put(record.gpus);
    this.put(record.ctime);
    this.put(record.qtime);
    this.put(record.start);
    this.put(record.wallAsked);
    this.put(record.memoryAskedKb);
    if (parts === REQUEST) return;
    this.put(record.end);
    this.put(record.exit);
    this.put(record.wall);
    this.put(record.cpu);
    this.put(record.memoryKb);
    this.put(record.virtualKb);
  }

  private unpack(parts: number): JobRecord {
    const record = blankRecord(this.take());
    record.at = this.take();
    record.fileStart = this.take();
    record.utcOffset = this.take();
    record.domain = this.take();
    record.queue = this.take();
    if (parts === STAMP) return record;
    record.user = this.take();
    record.group = this.take();
    record.account = this.take();
    record.name = this.take();
    record.machine = this.take();
    record.cores = this.take();
    record.gpus = this.take();
    record.ctime = this.take();
    record.qtime = this.take();
    record.start = this.take();
    record.wallAsked = this.take();
    record.memoryAskedKb = this.take();
    if (parts === REQUEST) return record;
    record.end = this.take();
    record.exit = this.take();
    record.wall = this.take();
    record.cpu = this.take();
    record.memoryKb = this.take();
    record.virtualKb = this.take();
    return record;
  }
}
