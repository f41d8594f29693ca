import { findZone, UTC, type Zone } from "../../lib/util/zone.ts";

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Of every time and day on the page. */
export let zone: Zone = UTC;

export function chooseZone(name = BROWSER_ZONE): void {
  zone = findZone(name) ?? findZone(BROWSER_ZONE) ?? UTC;
}
