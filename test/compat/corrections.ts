/**
 * Answers of the release that were wrong, and so may differ. `where` matches the start of a failure's line, up to its
 * colon. Keep it as narrow as the correction, and leave the right value in a test of its own.
 */
export const CORRECTIONS: { where: RegExp; reason: string }[] = [];
