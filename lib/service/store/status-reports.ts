/**
 * How the keys of status reports end. Alerts rest on these and they are quick to read, so they do not wait behind logs.
 * A queue sees only the key, so this goes by name where all else goes by content.
 */
export const STATUS_REPORT_SUFFIXES = ["crab.log", "jobtrail.log", "status.txt", "pbsnodes.txt", ".dagman.out"];
