import type { Command } from "commander";
import type { Caveat } from "../../lib/core/caveat.ts";
import { EXIT } from "../errors.ts";
import { warn } from "./messages.ts";

let anyCaveat = false;

/** Prints an answer's caveats on standard error, unless they were printed as part of its JSON. */
export function reportCaveats(answer: unknown, format: string): void {
  const { caveats = [] } = answer as { caveats?: Caveat[] };
  anyCaveat ||= caveats.length > 0;
  if (format === "json") return;
  const hasManyHosts = new Set(caveats.flatMap(({ host }) => host ?? [])).size > 1;
  for (const { host, message } of caveats) warn(host && hasManyHosts ? `${host}: ${message}` : message);
}

export function withStrict(command: Command): Command {
  return command.option("--strict", `exit ${EXIT.caveat} if the answer has a caveat`).hook("postAction", () => {
    if (anyCaveat && command.opts().strict) process.exitCode = EXIT.caveat;
  });
}
