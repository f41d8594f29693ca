import { FORMAT_VERSION } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

const HOSTS = "hosts";

export interface UploadingHost {
  host: string;
  lastUpload: number;
  /** The oldest format that its entities may have. */
  format: number;
}

/** Each host that has uploaded, in name order. */
export async function uploadingHosts(database: Database): Promise<UploadingHost[]> {
  const items = await tableOf(database, "jobs").all({ partition: HOSTS });
  return items.map((item) => ({ host: item.sk, lastUpload: Number(item.lastUpload), format: Number(item.format) }));
}

export async function lastUploads(database: Database): Promise<Map<string, number>> {
  return new Map((await uploadingHosts(database)).map(({ host, lastUpload }) => [host, lastUpload]));
}

/** Whether an earlier release stored entities of the host that have not all been refilled. */
export async function isOutdated(database: Database, host: string): Promise<boolean> {
  return Number((await tableOf(database, "jobs").get({ pk: HOSTS, sk: host }))?.format) < FORMAT_VERSION;
}

export async function noteUpload(database: Database, host: string, uploaded: number): Promise<void> {
  const [table, key] = [tableOf(database, "jobs"), { pk: HOSTS, sk: host }];
  const known = await table.get(key);
  if (Number(known?.lastUpload) >= uploaded) return;
  await table.put(
    { ...key, lastUpload: uploaded, format: known?.format ?? FORMAT_VERSION },
    { expression: "attribute_not_exists(#pk) OR #lastUpload < :uploaded", values: { uploaded } },
  );
}

/** Does nothing if the host has uploaded since it was read. The next call does it then. */
export async function noteRefilled(database: Database, { host, lastUpload }: UploadingHost): Promise<void> {
  await tableOf(database, "jobs").put(
    { pk: HOSTS, sk: host, lastUpload, format: FORMAT_VERSION },
    { expression: "#lastUpload = :lastUpload", values: { lastUpload } },
  );
}
