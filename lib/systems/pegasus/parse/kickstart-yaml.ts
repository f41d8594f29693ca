import type { InvocationRecord } from "../model/job-files.ts";
import { unquote } from "../text.ts";
import { invocationRecord, MAX_ARGUMENTS, type RecordFields, withoutMiddle } from "./invocation.ts";

// Kickstart escapes neither quotes nor control bytes, so a YAML parser refuses many records. They are read by indent.

const FIELD_AT = new Map<string, keyof RecordFields>([
  ["transformation", "transformation"],
  ["derivation", "derivation"],
  ["resource", "resource"],
  ["user", "user"],
  ["hostname", "hostname"],
  ["start", "start"],
  ["cwd", "cwd"],
  ["jobids.condor", "condor"],
  ["mainjob.duration", "duration"],
  ["mainjob.usage.utime", "utime"],
  ["mainjob.usage.stime", "stime"],
  ["mainjob.usage.maxrss", "maxrss"],
  ["mainjob.status.regular_exitcode", "exitcode"],
  ["mainjob.status.signalled_signal", "signal"],
  ["mainjob.status.failure_error", "failure"],
  ["mainjob.executable.file_name", "executable"],
]);

const STREAM_AT = new Map<string, "stdout" | "stderr">([
  ["files.stdout.data", "stdout"],
  ["files.stderr.data", "stderr"],
]);

const KEY_LINE = /^( {2}| {4}| {6})([^\s:]{1,255}):(?: |$)/;
const TEXT_INDENT = " ".repeat(8);
const ARGUMENT_START = "      - ";

type Span = [start: number, end: number];

export function parseYamlRecord(yaml: string): InvocationRecord {
  const fields: RecordFields = {};
  const argv: string[] = [];
  const streams: { stdout?: Span; stderr?: Span } = {};
  const keys: string[] = [];
  let path = "";
  let block: Span | undefined;
  // A last line with no newline is left out: it was cut, perhaps in the middle of a number.
  for (let start = 0, end = yaml.indexOf("\n"); end !== -1; start = end + 1, end = yaml.indexOf("\n", start)) {
    const line = yaml.slice(start, end);
    const [keyText, indent = "", key = ""] = KEY_LINE.exec(line) ?? [];
    if (keyText) {
      keys.length = indent.length / 2 - 1;
      keys.push(key);
      path = keys.join(".");
      const [name, stream] = [FIELD_AT.get(path), STREAM_AT.get(path)];
      if (name) fields[name] ??= unquote(line.slice(keyText.length).trim());
      block = stream && [end, end];
      if (stream) streams[stream] ??= block;
    } else if (block && line.startsWith(TEXT_INDENT)) block[1] = end;
    else if (path === "mainjob.argument_vector" && line.startsWith(ARGUMENT_START) && argv.length < MAX_ARGUMENTS) {
      argv.push(unquote(line.slice(ARGUMENT_START.length).trim()));
    }
  }
  const textOf = (span?: Span) =>
    span &&
    withoutMiddle(yaml.slice(...span))
      .replaceAll(`\n${TEXT_INDENT}`, "\n")
      .slice(1);
  return invocationRecord({ ...fields, stdout: textOf(streams.stdout), stderr: textOf(streams.stderr) }, argv);
}
