import { describeFailure } from "../../../util/call-failure.ts";

export interface Outcome {
  status: "ok" | "warning" | "failed";
  detail: string;
  /** What to do about it. */
  advice: string | null;
}

export interface Finding extends Outcome {
  check: string;
}

/** Work that has waited this long is stuck, not slow. */
export const PATIENCE_SECONDS = 900;

export const ok = (detail: string): Outcome => ({ status: "ok", detail, advice: null });
export const warning = (detail: string, advice: string): Outcome => ({ status: "warning", detail, advice });
export const failed = (detail: string, advice: string): Outcome => ({ status: "failed", detail, advice });

/** The problems, or `fine` if there are none. */
export function unless(problems: readonly (Outcome | false)[], fine: string): Outcome[] {
  const found = problems.filter((problem) => problem !== false);
  return found.length > 0 ? found : [ok(fine)];
}

export function span(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  return minutes < 120
    ? `${minutes} min`
    : minutes < 2880
      ? `${Math.round(minutes / 60)} h`
      : `${Math.round(minutes / 1440)} days`;
}

/** `3, such as a.log` */
export function howMany(names: readonly string[]): string {
  return `${names.length}, such as ${names[0]}`;
}

/** Runs the checks at once. One that cannot be made fails with the reason, and does not stop the others. */
export async function runChecks(checks: Record<string, () => Promise<Outcome[]>>, advice: string): Promise<Finding[]> {
  const findings = Object.entries(checks).map(async ([check, run]) => {
    const outcomes = await run().catch((error: unknown) => [failed(describeFailure(error), advice)]);
    return outcomes.map((outcome) => ({ check, ...outcome }));
  });
  return (await Promise.all(findings)).flat();
}
