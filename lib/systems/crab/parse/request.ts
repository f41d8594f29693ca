import { plain } from "../advice/quote.ts";

/** What `crab submit` logged of the task's configuration. A setting that was left at its default is absent. */
export type Request = {
  inputDataset?: string;
  cores?: number;
  memoryMb?: number;
  runtimeMinutes?: number;
  storageSite?: string;
  siteBlacklist?: string[];
};

const SETTINGS: readonly [line: RegExp, read: (value: string) => Request][] = [
  [/^config\.Data\.inputDataset = u?'(\/[\w./#-]{1,500})'$/, (name) => ({ inputDataset: plain(name, 500) })],
  [/^config\.JobType\.numCores = (\d{1,3})$/, (cores) => ({ cores: Number(cores) })],
  [/^config\.JobType\.maxMemoryMB = (\d{1,6})$/, (megabytes) => ({ memoryMb: Number(megabytes) })],
  [/^config\.JobType\.maxJobRuntimeMin = (\d{1,6})$/, (minutes) => ({ runtimeMinutes: Number(minutes) })],
  [/^config\.Site\.storageSite = u?'(\w{1,80})'$/, (site) => ({ storageSite: plain(site, 80) })],
  [
    /^config\.Site\.blacklist = \[([\w*', ]{1,4000})\]$/,
    (list) => ({ siteBlacklist: plain(list, 4000).match(/T[\w*]+/g) ?? [] }),
  ],
];

/**
 * One line of the configuration that `crab submit` logs in a DEBUG record; null for any other line. The patterns admit
 * names and numbers alone, so a line that matches holds no secret.
 */
export function requestSetting(line: string): Request | null {
  for (const [pattern, read] of SETTINGS) {
    const value = pattern.exec(line)?.[1];
    if (value !== undefined) return read(value);
  }
  return null;
}
