import { CORRECTIONS } from "./corrections.ts";
import { OPENED } from "./release.ts";

/** Sentences for people, which may be reworded. */
const PROSE = /\.(advice|cause|details|meaning|message|summary|title|why)$/;

const isSinceOpening = (value) => typeof value === "number" && value >= OPENED && value < OPENED + 3600;

/** Each place where `now` lacks or changes something that `before` has. New fields and findings are no difference. */
export function differences(before, now, path: string): string[] {
  if (CORRECTIONS.some(({ where }) => where.test(path))) return [];
  const differs = [`${path}: was ${JSON.stringify(before)}, is ${JSON.stringify(now)}`.slice(0, 400)];
  if (before && PROSE.test(path) && [before].flat().every((each) => typeof each === "string")) {
    return now?.constructor === before.constructor ? [] : differs;
  }
  if (before === null || typeof before !== "object") {
    return before === now || (isSinceOpening(before) && isSinceOpening(now)) ? [] : differs;
  }
  if (now === null || typeof now !== "object") return differs;
  if (!Array.isArray(before)) {
    return Object.keys(before).flatMap((key) => differences(before[key], now[key], `${path}.${key}`));
  }
  if (path.endsWith(".findings")) {
    return before.flatMap((old) =>
      differences(
        old,
        now.find(({ key }) => key === old.key),
        `${path}[${old.key}]`,
      ),
    );
  }
  if (before.length !== now.length) return [`${path}: had ${before.length} entries, has ${now.length}`];
  return before.flatMap((entry, index) => differences(entry, now[index], `${path}[${index}]`));
}
