import { ServiceError } from "../lib/client/service-error.ts";
import { QueryError } from "../lib/core/dataset.ts";
import { CommandError, EXIT } from "./errors.ts";
import { note, warn } from "./output/messages.ts";
import { OutputClosed } from "./output/stdout.ts";

/** Tells the user why the command failed, and returns the exit code. */
export function reportFailure(error: unknown): number {
  if (error instanceof OutputClosed) return EXIT.ok;
  if (error instanceof CommandError || error instanceof QueryError || error instanceof ServiceError) {
    warn(error.message);
    return error instanceof CommandError ? error.exitCode : error instanceof QueryError ? EXIT.usage : EXIT.service;
  }
  warn("unexpected failure");
  for (const line of String(error instanceof Error ? (error.stack ?? error) : error).split("\n")) note(line);
  return EXIT.bug;
}
