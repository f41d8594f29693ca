import { type Command, InvalidArgumentError } from "commander";
import { HistoryRecorder } from "../../lib/systems/pbs/model/history.ts";
import type { PbsEvent } from "../../lib/systems/pbs/model/replay.ts";
import { accountingFormat } from "../../lib/systems/pbs/parse/accounting.ts";
import { CommandError } from "../errors.ts";
import {
  parseName,
  type QueryOptions,
  withExamples,
  withFormat,
  withLimit,
  withLogOptions,
  zoneOf,
} from "../options.ts";
import { withStrict } from "../output/caveats.ts";
import { timeCell } from "../output/cells.ts";
import { printList } from "../output/views.ts";
import { caveatsIn, readLogs } from "../read.ts";
import { parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";

interface Options extends QueryOptions, WindowOptions {
  job?: string;
  type?: string;
  limit?: number;
}

const EVENTS_A_PAGE = 1000;

function parseTypes(text: string): string {
  if (!/^[A-Za-z,]+$/.test(text)) throw new InvalidArgumentError("Give record letters, such as E or D,A.");
  return text;
}

function* pagesOf(events: readonly PbsEvent[]): Generator<PbsEvent[]> {
  for (let from = 0; from < events.length; from += EVENTS_A_PAGE) yield events.slice(from, from + EVENTS_A_PAGE);
}

async function readHistory(paths: string[], options: Options) {
  const recorder = new HistoryRecorder();
  const reading = await readLogs(paths, { ...options, recordsOf: recorder.recordsOf });
  const isEmpty = (file: { system: string | null; status: string }) => file.system === null && file.status === "read";
  if (!reading.files.some((file) => file.format === accountingFormat.name || isEmpty(file))) {
    throw new CommandError("found no PBS accounting log: the server keeps them in server_priv/accounting");
  }
  const caveats = await caveatsIn(reading, { systems: ["pbs"], window: parseWindow(options) });
  return { events: (await recorder.history(reading)).events(options.job), caveats };
}

async function history(paths: string[], options: Options): Promise<void> {
  const { from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY } = parseWindow(options);
  const { events, caveats } = await readHistory(paths, options);
  if (options.job !== undefined && events.length === 0) {
    throw new CommandError(`there is no job ${options.job}; \`jobtrail jobs\` lists the ids`);
  }
  const wanted = events.filter(({ time, type }) => time >= from && time < to && (options.type?.includes(type) ?? true));
  const zone = zoneOf(options);
  await printList(
    options.format,
    pagesOf(wanted.slice(0, options.limit)),
    {
      name: "events",
      columns: [
        { title: "TIME", cell: (event) => timeCell(event.time, zone) },
        { title: "TYPE", cell: (event) => event.type },
        { title: "ID", cell: (event) => event.id },
        { title: "MESSAGE", cell: (event) => event.message },
      ],
      fields: ["time", "type", "id", "message"],
    },
    { caveats },
  );
}

export function define(command: Command): void {
  withLogOptions(withFormat(command.argument("<paths...>", "PBS accounting logs, folders of them, or -")))
    .description(`List the records of PBS accounting logs by time. JSON also has their attributes.\n\n${TIME_HELP}`)
    .option("--job <id>", "only this job or reservation", parseName)
    .option("--type <letters>", "only these types of record, such as E or D,A (case matters)", parseTypes)
    .option("--from <time>", "only records at or after this time")
    .option("--to <time>", "only records before this time")
    .action(history);
  withExamples(withLimit(withStrict(command), "records"), [
    ["history accounting/ --job 4215033.server", "one job's records, over however many days"],
    ["history accounting/ --type R --from 7d", "the last week's reruns"],
  ]);
}
