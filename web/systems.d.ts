// The build fills these in from lib/systems, so that the page holds the names and none of the parsers.
declare const SYSTEM_NAMES: readonly string[];
declare const JOB_SYSTEMS: readonly string[];
