/**
 * The likelihood of a pool's runs in a noisy-OR model. Each peer group fails at an unknown rate of its own wherever it
 * runs, and a fault of a machine or a site independently fails a share of the runs there.
 *
 * For a run that did not fail fast, the likelihood splits into a factor for the machine and one for the peer group.
 * So the totals need a row for each workload and machine only where there are fast failures.
 */
import type { Machine } from "./pool.ts";
import { FailureRates } from "./rates.ts";

/** From the step `since` on, and before `until` if it has one, this share of the runs fails. */
export interface Fault {
  since: number;
  until?: number;
  failShare: number;
}

const covers = ({ since, until = Number.POSITIVE_INFINITY }: Fault, step: number) => since <= step && step < until;

export class Likelihood {
  /** The log likelihood ratio of the present faults against none. */
  total = 0;
  /** Given the runs and the present faults. */
  private readonly rates = new FailureRates();
  private readonly faults = new Map<Machine, Fault[]>();

  /** Adds a fault, and returns the change in log likelihood. */
  add(machines: readonly Machine[], fault: Fault): number {
    return this.change(machines, fault, (faults) => [...faults, fault]);
  }

  remove(machines: readonly Machine[], fault: Fault): number {
    return this.change(machines, fault, (faults) => faults.filter((other) => other !== fault));
  }

  /** What `add` would return for a fault from each of the machines' steps on, the latest first. */
  gains(
    machines: readonly Machine[],
    failShare: number,
    until = Number.POSITIVE_INFINITY,
  ): { since: number; log: number }[] {
    const steps = machines.flatMap((machine) =>
      machine.steps.flatMap((step) => (step.since < until ? { machine, step } : [])),
    );
    steps.sort((a, b) => b.step.since - a.step.since);
    const trial = new FailureRates(this.rates);
    const gains = new Map<number, number>();
    let log = 0;
    for (const { machine, step } of steps) {
      const spared = this.sparedAt(machine, step.since);
      log += step.otherRuns * Math.log1p(-failShare);
      for (const [peers, jobs] of step.failures) log += trial.update(peers, jobs, spared, spared * (1 - failShare));
      gains.set(step.since, log);
    }
    return [...gains].map(([since, log]) => ({ since, log }));
  }

  private change(machines: readonly Machine[], fault: Fault, edit: (faults: Fault[]) => Fault[]): number {
    let log = 0;
    for (const machine of machines) {
      const steps = machine.steps.filter((step) => covers(fault, step.since));
      const sparedBefore = steps.map((step) => this.sparedAt(machine, step.since));
      this.faults.set(machine, edit(this.faults.get(machine) ?? []));
      steps.forEach((step, at) => {
        const [before = 1, after] = [sparedBefore[at], this.sparedAt(machine, step.since)];
        log += step.otherRuns * Math.log(after / before);
        for (const [peers, jobs] of step.failures) log += this.rates.update(peers, jobs, before, after);
      });
    }
    this.total += log;
    return log;
  }

  private sparedAt(machine: Machine, step: number): number {
    const faults = this.faults.get(machine) ?? [];
    return faults.reduce((spared, fault) => (covers(fault, step) ? spared * (1 - fault.failShare) : spared), 1);
  }
}
