const DOT = 46;
const ZERO = 48;
const JOB_ID = /^[1-9]\d{0,9}\.(?:0|[1-9]\d{0,9})$/;

/**
 * A number above 0 for each job id. Jobs of a cluster lie side by side and no id is kept as text: a Map by id would
 * miss the processor's cache several times for each event.
 */
export class JobTable {
  private readonly clusters = new Map<number, number[]>();

  get(id: string): number {
    if (!JOB_ID.test(id)) return 0;
    const dot = id.indexOf(".");
    return this.clusters.get(Number(id.slice(0, dot)))?.[Number(id.slice(dot + 1))] ?? 0;
  }

  /** Returns the number that the job had, or 0. `id` is `cluster.proc`. */
  replace(id: string, value: number): number {
    let cluster = 0;
    let at = 0;
    for (; at < id.length && id.charCodeAt(at) !== DOT; at++) cluster = cluster * 10 + id.charCodeAt(at) - ZERO;
    let proc = 0;
    for (at++; at < id.length; at++) proc = proc * 10 + id.charCodeAt(at) - ZERO;
    let procs = this.clusters.get(cluster);
    if (procs === undefined) {
      procs = [0];
      this.clusters.set(cluster, procs);
    }
    const before = proc < procs.length ? (procs[proc] ?? 0) : 0;
    procs[proc] = value;
    return before;
  }

  *ids(): Generator<string> {
    // By key, since one job with a huge proc leaves its array nearly empty.
    for (const [cluster, procs] of this.clusters) {
      for (const proc of Object.keys(procs)) if (procs[Number(proc)]) yield `${cluster}.${proc}`;
    }
  }
}
