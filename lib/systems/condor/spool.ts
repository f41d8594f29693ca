/** The schedd's own state, which only it may read, and the folders of jobs whose files it holds. */
const NO_LOG =
  /^(?:\.|job_queue\.log|Accountant|OfflineLog|spool_version$|local_univ_execute$|lost\+found$|\d+$|cluster\d)/;

/** In a folder that is a schedd's SPOOL, the names that need no look. */
export function spoolInternals(names: readonly string[]): string[] {
  return names.includes("spool_version") ? names.filter((name) => NO_LOG.test(name)) : [];
}
