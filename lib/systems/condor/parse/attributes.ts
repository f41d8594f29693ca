const MAX_NAME_LENGTH = 255;
const MAX_REASON_LENGTH = 1000;

/** Cuts between characters, and makes a copy, since a slice would keep all of a long text alive. */
function capped(text: string, length: number): string {
  return text.length <= length ? text : [...text.slice(0, length + 1)].slice(0, -1).join("");
}

/** Jobs that have not been matched yet carry a placeholder instead of a name. */
export function usableName(text: string | undefined): string | undefined {
  if (text === undefined || text === "" || text === "Unknown" || text.startsWith("$$(")) return undefined;
  return capped(text, MAX_NAME_LENGTH);
}

/** `slot1_2@glidein_7@host` is on `host`. A machine with a single slot may give it its own name. */
export function machineOfSlot(slot: string | undefined): string | undefined {
  if (slot === undefined || /^slot[\d_]+$/.test(slot)) return undefined;
  return usableName(slot.slice(slot.lastIndexOf("@") + 1));
}

/** The alias of an address such as `<10.0.0.1:9618?alias=host>`, else its IP. A grid resource is kept whole. */
export function machineOfHost(host: string | undefined): string | undefined {
  if (!host?.startsWith("<")) return usableName(host);
  const alias = /[?&]alias=([^&>]+)/.exec(host);
  const ip = /^<(?:\[([^\]]*)\]|([^:?>]*))/.exec(host);
  return usableName(alias?.[1] ?? ip?.[1] ?? ip?.[2]);
}

/** `<10.0.0.1:9618?alias=ap&sock=schedd_7_a1>` gives `10.0.0.1:9618/ap/schedd_7_a1`. Only the last part changes at a restart. */
export function scheddOfHost(host: string | undefined): string | undefined {
  const address = /^<([^?>/]+)/.exec(host ?? "")?.[1];
  const parameter = (pattern: RegExp) => pattern.exec(host ?? "")?.[1] ?? "";
  return address && usableName(`${address}/${parameter(/[?&]alias=([^&>/]+)/)}/${parameter(/[?&]sock=([^&>/]+)/)}`);
}

/** What HTCondor writes in a text log for a hold that has no reason. */
const NO_REASON = "Reason unspecified";

export function usableReason(text: string | undefined): string | undefined {
  const reason = text?.trim();
  return reason && reason !== NO_REASON ? capped(reason, MAX_REASON_LENGTH) : undefined;
}

/** Amounts that no real job has would make sums inexact, and JSON cannot hold the infinite ones. */
export function plausible(amount: number): number | undefined {
  return Math.abs(amount) < 1e13 ? amount + 0 : undefined;
}
