/**
 * How likely a pool's runs are, given some faults. Each work fails at an unknown rate of its own wherever it runs, and
 * a fault of a machine or a site kills a share of the runs there before the work has a say.
 *
 * A run that was not killed says the same about a fault whatever its work, and the same about its work wherever it
 * ran. That is why the books need a row for each work and machine only where there are fast failures.
 */
import type { Machine } from "./pool.ts";
import { Rates } from "./rates.ts";

/** From the step `since` on, and before `until` if it has one, this share of the runs is killed. */
export interface Fault {
  since: number;
  until?: number;
  kills: number;
}

const covers = ({ since, until = Number.POSITIVE_INFINITY }: Fault, step: number) => since <= step && step < until;

export class Likelihood {
  /** The logarithm of how much likelier the faults in force make the runs. */
  total = 0;
  /** Given the runs and the faults in force. */
  private readonly rates = new Rates();
  private readonly faults = new Map<Machine, Fault[]>();

  /** Adds a fault, and gives the logarithm of how much likelier that makes the runs. */
  add(machines: readonly Machine[], fault: Fault): number {
    return this.change(machines, fault, (faults) => [...faults, fault]);
  }

  remove(machines: readonly Machine[], fault: Fault): number {
    return this.change(machines, fault, (faults) => faults.filter((other) => other !== fault));
  }

  /** What `add` would give for a fault from each of the machines' steps on, the latest first. */
  gains(
    machines: readonly Machine[],
    kills: number,
    until = Number.POSITIVE_INFINITY,
  ): { since: number; log: number }[] {
    const steps = machines.flatMap((machine) =>
      machine.steps.flatMap((step) => (step.since < until ? { machine, step } : [])),
    );
    steps.sort((a, b) => b.step.since - a.step.since);
    const draft = new Rates(this.rates);
    const gains = new Map<number, number>();
    let log = 0;
    for (const { machine, step } of steps) {
      const spared = this.sparedAt(machine, step.since);
      log += step.otherRuns * Math.log1p(-kills);
      for (const [urn, jobs] of step.failures) log += draft.reweigh(urn, jobs, spared, spared * (1 - kills));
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
        for (const [urn, jobs] of step.failures) log += this.rates.reweigh(urn, jobs, before, after);
      });
    }
    this.total += log;
    return log;
  }

  private sparedAt(machine: Machine, step: number): number {
    const faults = this.faults.get(machine) ?? [];
    return faults.reduce((spared, fault) => (covers(fault, step) ? spared * (1 - fault.kills) : spared), 1);
  }
}
