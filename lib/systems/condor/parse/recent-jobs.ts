/** Most logs hold a job or two, and a folder may hold thousands of them. V8 keeps keys this few in its heap. */
const FEW_SLOTS = 1 << 3;
/** Several times the jobs that most logs have in hand at once. */
const MANY_SLOTS = 1 << 13;

type Name = string | undefined;

/**
 * A cache of what is known of a job from its last few events. The jobs of a cluster lie side by side in plain arrays,
 * where they stay in the processor's cache; an object for each does not.
 */
export class RecentJobs {
  /** Cluster and proc. */
  private keys = new Int32Array(2 * FEW_SLOTS);
  private ids = new Array<Name>(FEW_SLOTS).fill(undefined);
  /** Site and machine. */
  private places = new Array<Name>(2 * FEW_SLOTS).fill(undefined);
  private misses = 0;

  /** The job's slot, which holds until this is called again. */
  slotOf(cluster: number, proc: number): number {
    const slot = ((Math.imul(cluster, 0x9e3779b1) >>> 19) + proc) & (this.ids.length - 1);
    return this.keys[2 * slot] === cluster && this.keys[2 * slot + 1] === proc ? slot : this.add(slot, cluster, proc);
  }

  id(slot: number): string {
    return this.ids[slot] ?? "";
  }

  hasPlace(slot: number, site: Name, machine: Name): boolean {
    return this.places[2 * slot] === site && this.places[2 * slot + 1] === machine;
  }

  setPlace(slot: number, site: Name, machine: Name): void {
    this.places[2 * slot] = site;
    this.places[2 * slot + 1] = machine;
  }

  private add(slot: number, cluster: number, proc: number): number {
    if (++this.misses === FEW_SLOTS) {
      this.keys = new Int32Array(2 * MANY_SLOTS);
      this.ids = new Array<Name>(MANY_SLOTS).fill(undefined);
      this.places = new Array<Name>(2 * MANY_SLOTS).fill(undefined);
      return this.slotOf(cluster, proc);
    }
    this.keys[2 * slot] = cluster;
    this.keys[2 * slot + 1] = proc;
    this.ids[slot] = `${cluster}.${proc}`;
    this.setPlace(slot, undefined, undefined);
    return slot;
  }
}
