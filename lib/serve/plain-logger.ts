import { Logger } from "@aws-lambda-powertools/logger";

const REPEAT_MILLISECONDS = 60_000;
const MAX_REMEMBERED = 1000;

type Message = Parameters<Logger["info"]>[0];

/** Gives the handlers' log as lines for a person, not JSON. A line that keeps coming is shown once a minute. */
export class PlainLogger extends Logger {
  readonly #shownAt = new Map<string, number>();
  readonly #print: (line: string) => void;
  readonly #verbose: boolean;

  constructor(print: (line: string) => void, verbose = false) {
    super({ logLevel: "SILENT" });
    this.#print = print;
    this.#verbose = verbose;
  }

  override info(message: Message, ...details: unknown[]): void {
    if (this.#verbose) this.#show("", message, details);
  }

  override warn(message: Message, ...details: unknown[]): void {
    this.#show("warning: ", message, details);
  }

  override error(message: Message, ...details: unknown[]): void {
    this.#show("error: ", message, details);
  }

  #show(level: string, message: Message, details: unknown[]): void {
    const fields = details.flatMap((detail) => this.#describe(detail)).join(", ");
    const line = `${level}${typeof message === "string" ? message : message.message}${fields && ` (${fields})`}`;
    const now = Date.now();
    if (now - (this.#shownAt.get(line) ?? 0) < REPEAT_MILLISECONDS) return;
    if (this.#shownAt.size >= MAX_REMEMBERED) this.#shownAt.clear();
    this.#shownAt.set(line, now);
    this.#print(`${new Date(now).toISOString().slice(0, 19)}Z ${line}`);
  }

  #describe(detail: unknown): string[] {
    if (detail instanceof Error) return [(this.#verbose && detail.stack) || detail.message || detail.name];
    if (typeof detail !== "object" || detail === null) return [String(detail)];
    return Object.entries(detail).flatMap(([name, value]) => {
      if (value === undefined || value === null) return [];
      if (value instanceof Error) return this.#describe(value);
      return [`${name} ${typeof value === "string" ? value : JSON.stringify(value)}`];
    });
  }
}
