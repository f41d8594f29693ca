// In seconds, like every time in jobtrail.
export const HOUR = 3600;
export const DAY = 24 * HOUR;
