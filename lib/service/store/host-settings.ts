import { Documents } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

export interface HostSettings {
  /** The zone of files that name none. */
  timezone: string | null;
  /** The site of runs whose log names none. */
  site: string | null;
  /** How many cores its batch system has, for utilisation. */
  cores?: number | null;
  /** Left out of answers that do not ask for it by name, as when it repeats another host's logs. */
  hidden?: boolean;
  /** Raising this makes ingest read each of the host's files anew, in place of what they gave before. */
  rereads: number;
}

const DEFAULTS: HostSettings = { timezone: null, site: null, rereads: 0 };
const PARTITION = "hosts";

function documentsOf(database: Database): Documents<HostSettings> {
  return new Documents(tableOf(database, "access"));
}

/** A host need not be added before it uploads. */
export async function getHostSettings(database: Database, host: string): Promise<HostSettings> {
  return (await documentsOf(database).get({ pk: PARTITION, sk: host }))?.body ?? DEFAULTS;
}

export async function listHostSettings(database: Database): Promise<Map<string, HostSettings>> {
  const documents = documentsOf(database);
  const all = await documents.openAll(await documents.table.all({ partition: PARTITION }));
  return new Map(all.flatMap((document) => (document ? [[document.key.sk, document.body]] : [])));
}

export async function hiddenHosts(database: Database): Promise<string[]> {
  return [...(await listHostSettings(database))].flatMap(([host, { hidden }]) => (hidden ? host : []));
}

export async function updateHostSettings(
  database: Database,
  host: string,
  update: (settings: HostSettings) => HostSettings,
): Promise<HostSettings> {
  const key = { pk: PARTITION, sk: host };
  for (;;) {
    const previous = await documentsOf(database).get(key);
    const written = await documentsOf(database).write(key, previous, update(previous?.body ?? DEFAULTS));
    if (written) return written.body;
  }
}
