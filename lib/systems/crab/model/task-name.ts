import { wallTime } from "../../../util/zone.ts";

/** A task lives 30 days on its scheduler, and the server refuses to resubmit it in the last 7. */
export const RESUBMIT_SECONDS = 23 * 86_400;
export const LIFETIME_SECONDS = 30 * 86_400;

/** What a name of the shape `YYMMDD_HHMMSS:<user>_<request name>` tells. All null for any other shape. */
export interface NameParts {
  taskId: string | null;
  owner: string | null;
  requestName: string | null;
  submitted: number | null;
}

export function nameParts(taskName: string): NameParts {
  const match = /^((\d\d)(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)):([^_]+)_(.+)$/.exec(taskName);
  const part = (index: number) => Number(match?.[index]);
  return {
    taskId: match?.[1] ?? null,
    owner: match?.[8] ?? null,
    requestName: match?.[9] ?? null,
    submitted: match && wallTime(2000 + part(2), part(3), part(4), part(5), part(6), part(7)),
  };
}
