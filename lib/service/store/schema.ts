/** Every table has these two string keys. */
export const PARTITION_KEY = "pk";
export const SORT_KEY = "sk";

/** Epoch seconds after which DynamoDB may delete an item. */
export const EXPIRY_ATTRIBUTE = "expires";

/** A sparse index with string keys: jobs by state, rollups that no tick has taken, and files with work left. */
export const LIST_INDEX = { name: "list", partitionKey: "listPk", sortKey: "listSk", attributes: ["listed"] } as const;

export interface TableSchema {
  setting: "jobsTable" | "reportsTable" | "accessTable";
  hasListIndex: boolean;
}

/** Three tables, so that a function that writes one need not be able to write the others. */
export const TABLES = {
  jobs: { setting: "jobsTable", hasListIndex: true },
  reports: { setting: "reportsTable", hasListIndex: false },
  access: { setting: "accessTable", hasListIndex: false },
} as const satisfies Record<string, TableSchema>;
