import type { Command } from "commander";
import { HistoryRecorder, type PbsHistory } from "../../lib/systems/pbs/model/history.ts";
import { accountingFormat } from "../../lib/systems/pbs/parse/accounting.ts";
import { CommandError } from "../errors.ts";
import { type LogOptions, withFormat, withLogOptions } from "../options.ts";
import { readLogs } from "../read.ts";

export function withAccountingLogs(command: Command): Command {
  return withLogOptions(withFormat(command.argument("<paths...>", "PBS accounting logs, folders of them, or -")));
}

export async function readHistory(paths: string[], options: LogOptions, keepsMessages: boolean): Promise<PbsHistory> {
  const recorder = new HistoryRecorder(keepsMessages);
  const reading = await readLogs(paths, { ...options, recordsOf: recorder.recordsOf });
  const isEmpty = (file: { system: string | null; status: string }) => file.system === null && file.status === "read";
  if (!reading.files.some((file) => file.format === accountingFormat.name || isEmpty(file))) {
    throw new CommandError("found no PBS accounting log: the server keeps them in server_priv/accounting");
  }
  return recorder.history(reading);
}
