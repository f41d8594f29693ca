import { plausible } from "../attributes.ts";

/** A ClassAd, HTCondor's record of named values. Names ignore case. */
export class Ad {
  private readonly values = new Map<string, unknown>();

  set(name: string, value: unknown): void {
    this.values.set(name.toLowerCase(), value);
  }

  text(name: string): string | undefined {
    const value = this.values.get(name.toLowerCase());
    return typeof value === "string" ? value : undefined;
  }

  number(name: string): number | undefined {
    const value = this.values.get(name.toLowerCase());
    return typeof value === "number" ? plausible(value) : undefined;
  }

  integer(name: string): number | undefined {
    const value = this.number(name);
    return Number.isInteger(value) ? value : undefined;
  }

  isTrue(name: string): boolean {
    const value = this.values.get(name.toLowerCase());
    return value === true || value === 1;
  }

  nested(name: string): Ad | undefined {
    const value = this.values.get(name.toLowerCase());
    return value instanceof Ad ? value : undefined;
  }
}
