import { FORMAT_VERSION } from "./documents.ts";
import { type Database, tableOf } from "./table.ts";

const HOSTS = "hosts";

/** Each host that has uploaded, in name order, with the time of its last upload. */
export async function lastUploads(database: Database): Promise<Map<string, number>> {
  const items = await tableOf(database, "jobs").all({ partition: HOSTS });
  return new Map(items.map((item) => [item.sk, Number(item.lastUpload)]));
}

export async function noteUpload(database: Database, host: string, uploaded: number): Promise<void> {
  await tableOf(database, "jobs").put(
    { pk: HOSTS, sk: host, lastUpload: uploaded, format: FORMAT_VERSION },
    { expression: "attribute_not_exists(#pk) OR #lastUpload < :uploaded", values: { uploaded } },
  );
}
