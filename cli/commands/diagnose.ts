import type { Command } from "commander";
import { FINDING_KINDS, type Finding, type FindingKind } from "../../lib/core/finding.ts";
import { checkDays, DAY, DEFAULT_DAYS } from "../../lib/core/window.ts";
import { type Diagnosis, diagnose } from "../../lib/questions/diagnosis/diagnose.ts";
import { SYSTEM_NAMES } from "../../lib/systems/index.ts";
import { UTC } from "../../lib/util/zone.ts";
import { allPages, checkServiceQuery } from "../ask.ts";
import { choiceOption, type QueryOptions, withExamples, withLimit, withQueryOptions, zoneOf } from "../options.ts";
import { printAnswer } from "../output/views.ts";
import { readLogs } from "../read.ts";
import { getFromService } from "../service.ts";
import { parseTime, parseWindow, TIME_HELP, type WindowOptions } from "../time.ts";
import { diagnosisView } from "../views/diagnosis.ts";

interface Options extends QueryOptions, WindowOptions {
  system?: string;
  kind?: FindingKind;
  at?: string;
  limit?: number;
}

function parametersOf(options: Options) {
  const { system, kind, from, to } = options;
  const at = options.at === undefined ? undefined : parseTime("--at", options.at, zoneOf(options));
  // Evidence is summed by UTC day, so a date is taken as one of those.
  return { system, kind, at, ...checkDays(parseWindow({ from, to, timezone: UTC }, DAY)) };
}

async function fromLogs(paths: string[], options: Options): Promise<Diagnosis> {
  const query = { ...parametersOf(options), limit: options.limit ?? Number.POSITIVE_INFINITY };
  const { dataset, host } = await readLogs(paths, options);
  return diagnose(dataset, [host], Date.now() / 1000, query);
}

async function fromService(options: Options): Promise<Diagnosis> {
  const parameters = { host: options.host, ...parametersOf(options) };
  checkServiceQuery(options);
  const pages: Diagnosis[] = [];
  const findings: Finding[] = [];
  const pageAt = async (paging: object) => {
    const page = await getFromService<Diagnosis>("/v1/diagnosis", { ...parameters, ...paging });
    pages.push(page);
    return page;
  };
  for await (const rows of allPages<"findings", Finding>("findings", pageAt, options.limit)) findings.push(...rows);
  return { ...(pages[0] as Diagnosis), findings };
}

export function define(command: Command): void {
  withQueryOptions(command)
    .description(
      "Say what is wrong, with evidence and advice, most hours lost first. " +
        `By default it examines the last ${DEFAULT_DAYS} days that each system's logs reach, however old they are. ` +
        `--from and --to are whole days in UTC.\n\n${TIME_HELP}`,
    )
    .option("--from <day>", "only runs that ended on or after this day")
    .option("--to <day>", "only runs that ended before this day")
    .option("--at <time>", "measure ages and silence at this time (default: the present hour)")
    .addOption(choiceOption("--system <system>", "only this batch system", SYSTEM_NAMES))
    .addOption(choiceOption("--kind <kind>", "only findings of this kind", FINDING_KINDS));
  withLimit(command, "findings").action(async (paths: string[], options: Options) => {
    const { next: _next, ...answer } = await (paths.length > 0 ? fromLogs(paths, options) : fromService(options));
    printAnswer(options.format, answer, diagnosisView);
  });
  withExamples(command, [
    ["diagnose logs/", "everything that is wrong in a folder of logs"],
    ["diagnose --kind black-hole --format json", "the machines to drain, from the service"],
    ["diagnose accounting/ --from 2025-01-01", "more than the last week"],
  ]);
}
