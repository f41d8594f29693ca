import type { FileContext, Reader, Sink } from "../../../core/format.ts";
import { decodeText } from "../../../parse/text.ts";
import { JOB_FILES } from "../entities/job-files.ts";
import { TEXTS } from "../entities/text.ts";
import type { Wrapper } from "../model/job-files.ts";
import { normalPath, stemId } from "../paths.ts";
import { CAPTURED_BYTES, endOf, field, integer, printedText } from "../text.ts";
import { claimByName, jobStreamFormats, TEXT_WINDOW_BYTES } from "./job-stream.ts";
import { signAt } from "./lines.ts";

const ERROR_NAME = /(?<!\.lib)\.err(?:\.\d{3,6})?$/;
const WRAPPER_SIGN = /PegasusLite: (?:version|exitcode)/;

type Start = { wrapped: boolean; host: string | null };

function readStart(bytes: Buffer): Start {
  const text = decodeText(bytes, 0, TEXT_WINDOW_BYTES);
  return { wrapped: WRAPPER_SIGN.test(text), host: field(/Executing on host (\S{1,255})/.exec(text)?.[1]) };
}

function wrapperOf({ wrapped, host }: Start, tail: string): Wrapper | null {
  const exitCode = integer([...tail.matchAll(/PegasusLite: exitcode (\d{1,9})/g)].at(-1)?.[1]);
  return wrapped || host !== null || exitCode !== null ? { host, exitCode } : null;
}

/** Keeps the end, where the reason for a failure is, by leaving it unread until `finish`. */
function openError(file: FileContext, sink: Sink, saved: Start | null): Reader {
  const path = normalPath(file.path);
  let start = saved;
  return {
    read(bytes) {
      if (bytes.length <= TEXT_WINDOW_BYTES) return 0;
      start ??= readStart(bytes);
      return bytes.length - TEXT_WINDOW_BYTES;
    },
    save: () => start,
    finish(rest) {
      const captured = endOf(printedText(rest.subarray(-TEXT_WINDOW_BYTES)), CAPTURED_BYTES);
      const wrapper = wrapperOf(start ?? readStart(rest), captured.text);
      sink.fact(JOB_FILES, stemId(path), { type: "error", path, wrapper });
      if (captured.text === "") return true;
      sink.fact(JOB_FILES, stemId(path), { type: "has-text" });
      sink.fact(TEXTS, path, { type: "file", ...captured });
      return true;
    },
  };
}

export const jobErrorFormats = jobStreamFormats({
  name: "job-stderr",
  claim: (head, path) => (ERROR_NAME.test(path) ? (signAt(head, WRAPPER_SIGN) ?? claimByName(head)) : null),
  open: (file, sink, saved) => openError(file, sink, saved as Start | null),
});
