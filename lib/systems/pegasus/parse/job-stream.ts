import { type Format, HEAD_BYTES } from "../../../core/format.ts";
import { jobOutputRedactor } from "../redact/kickstart.ts";
import { CAPTURED_BYTES } from "../text.ts";

/** Enough of a file to fill the cap on captured text, even if it is nothing but CRLF. */
export const TEXT_WINDOW_BYTES = 2 * CAPTURED_BYTES + 8;

const MAX_RECORD_BYTES = 16 * 1024 * 1024;

/** A job may print anything, so its name is the weakest of signs: any other format's claim comes first. */
export function claimByName(head: Buffer): number | null {
  const isBinary = head.subarray(0, 16).includes(0);
  return isBinary ? null : 2 * HEAD_BYTES;
}

/**
 * A job's stdout or stderr. Nearly all are small and written once, so they are read whole, with no wait for an end
 * that nothing marks. One that outgrows the head is read as a stream, and may be of any size.
 */
export function jobStreamFormats({ name, claim, open }: Pick<Format, "name" | "claim" | "open">): Format[] {
  const shared = {
    open,
    supporting: true as const,
    datedByFile: false,
    redact: jobOutputRedactor,
    maxHeldBytes: MAX_RECORD_BYTES,
  };
  return [
    { ...shared, name, whole: true, claim: (head, path) => (head.length < HEAD_BYTES ? claim(head, path) : null) },
    {
      ...shared,
      name: `${name}-large`,
      whole: false,
      claim: (head, path) => (head.length < HEAD_BYTES ? null : claim(head, path)),
    },
  ];
}
