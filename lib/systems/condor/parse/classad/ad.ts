import { plausible } from "../attributes.ts";

/** A value that is no string, number or boolean, as written. */
export class Expression {
  constructor(readonly text: string) {}
}

/** A ClassAd, HTCondor's record of named values. Names ignore case. */
export class Ad {
  private values?: Map<string, unknown>;

  set(name: string, value: unknown): void {
    this.values ??= new Map();
    this.values.set(name.toLowerCase(), value);
  }

  text(name: string): string | undefined {
    const value = this.get(name);
    return typeof value === "string" ? value : undefined;
  }

  number(name: string): number | undefined {
    const value = this.get(name);
    return typeof value === "number" ? plausible(value) : undefined;
  }

  integer(name: string): number | undefined {
    const value = this.number(name);
    return Number.isInteger(value) ? value : undefined;
  }

  isTrue(name: string): boolean {
    const value = this.get(name);
    return value === true || value === 1;
  }

  literal(name: string): unknown {
    const value = this.get(name);
    return typeof value === "object" ? undefined : value;
  }

  expression(name: string): string | undefined {
    const value = this.get(name);
    return value instanceof Expression ? value.text : undefined;
  }

  nested(name: string): Ad | undefined {
    const value = this.get(name);
    return value instanceof Ad ? value : undefined;
  }

  protected get(name: string): unknown {
    return this.values?.get(name.toLowerCase());
  }
}
