import type { CapturedText } from "../text.ts";
import { factsOfType, newestVersions, supportingType } from "./support.ts";

export type TextFact =
  /** The file itself. It stands in for the tasks' text when the file has no record. */
  | ({ type: "file" } & CapturedText)
  | ({ type: "task" } & CapturedText)
  | { type: "failed-task"; task: number; stdoutTail: string; stderrTail: string };

export interface FileText {
  captured: CapturedText;
  /** The ends of the first failed tasks' text, which the cap on the whole might have cut. */
  failedTasks: { task: number; stdoutTail: string; stderrTail: string }[];
}

/** The captured text of one `.out` or `.err` file, by its path. It is kept apart so that lists need not read it. */
export const TEXTS = supportingType<TextFact, FileText>({
  name: "workflow-text",
  resolve(_id, sources) {
    const newest = newestVersions(sources).slice(-1);
    const tasks = factsOfType(newest, "task");
    const parts = tasks.length > 0 ? tasks : factsOfType(newest, "file");
    const captured = { text: parts.map(({ text }) => text).join(""), truncated: parts.some((part) => part.truncated) };
    return [{ captured, failedTasks: factsOfType(newest, "failed-task").map(({ type: _type, ...task }) => task) }];
  },
  compact: newestVersions,
});
