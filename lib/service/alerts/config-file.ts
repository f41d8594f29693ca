import { readFileSync } from "node:fs";
import { decoderFor } from "../../parse/text.ts";
import { type AlertConfig, alertConfig, ConfigError } from "../../questions/alerts/config.ts";

function textOf(path: string): string {
  try {
    const bytes = readFileSync(path);
    return decoderFor(bytes).decode(bytes);
  } catch (error) {
    throw new ConfigError(`Cannot read ${path}: ${(error as NodeJS.ErrnoException).code ?? error}`);
  }
}

/** The parser's own message quotes the text, which may hold an address that was pasted in by mistake. */
function jsonOf(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position && ` at line ${text.slice(0, Number(position)).split("\n").length}`;
    throw new ConfigError(`${path} is not valid JSON${line ?? ""}: look for a comment, or a stray or missing comma`);
  }
}

/** Reads the file that CDK and `serve` share. Without a path, the defaults. Throws a ConfigError. */
export function readAlertConfig(path?: string): AlertConfig {
  return path === undefined ? alertConfig() : alertConfig(jsonOf(path, textOf(path)), path);
}
