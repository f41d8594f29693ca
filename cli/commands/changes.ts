import type { Command } from "commander";
import type { TickDetail, TickSummary } from "../../lib/core/activity.ts";
import { MAX_LIMIT } from "../../lib/core/paging.ts";
import { ENTITY_TYPES, SYSTEMS } from "../../lib/systems/index.ts";
import { servicePages } from "../ask.ts";
import { CommandError } from "../errors.ts";
import {
  choiceOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withServiceOptions,
  zoneOf,
} from "../options.ts";
import { printAnswer } from "../output/views.ts";
import { getFromService, type Parameters } from "../service.ts";
import { type Tick, ticksView, tickView } from "../views/changes.ts";

interface Options extends QueryOptions {
  system?: string;
  group?: string;
  state?: string;
  limit?: number;
}

async function wholeTick(number: number, parameters: Parameters): Promise<Tick> {
  const page = (cursor: string | null) =>
    getFromService<TickDetail>(`/v1/changes/${number}`, { ...parameters, limit: MAX_LIMIT, cursor });
  let { next, ...tick } = await page(null);
  while (next) {
    const more = await page(next);
    for (const [state, { entered, exited }] of Object.entries(more.states)) {
      tick.states[state]?.entered.push(...entered);
      tick.states[state]?.exited.push(...exited);
    }
    next = more.next;
  }
  return tick;
}

async function changes(number: string | undefined, options: Options): Promise<void> {
  const { host, system, group, state, limit, format } = options;
  if (number !== undefined) {
    if (!/^\d{1,11}$/.test(number)) {
      throw new CommandError(`"${number}" is not a tick's number. To compare two logs, use \`jobtrail diff\``);
    }
    if (limit) throw new CommandError("--limit counts ticks, so it does not go with one tick");
    const tick = await wholeTick(Number(number), { host, system, group, state });
    return printAnswer(format, tick, tickView(zoneOf(options)));
  }
  if (state) throw new CommandError("--state chooses among the jobs of one tick: give its number");
  const ticks: TickSummary[] = [];
  for await (const page of servicePages<TickSummary>("ticks", "/v1/changes", { host, system, group }, limit)) {
    ticks.push(...page);
  }
  printAnswer(format, { ticks }, ticksView(zoneOf(options)));
}

export function define(command: Command): void {
  const states = new Set(ENTITY_TYPES.flatMap((kind) => (kind.changeFeed ? kind.states : [])));
  const systems = SYSTEMS.map(({ name }) => name);
  withServiceOptions(command)
    .description(
      "Ask the service how many jobs entered (+) and exited (-) each state in each of its ticks, newest first. " +
        "With a tick's number, list those jobs.",
    )
    .argument("[tick]", "one tick's number")
    .addOption(choiceOption("--system <system>", "by default HTCondor and PBS jobs together", systems))
    .option(
      "--group <workflow>",
      "with --host and --system pegasus: the nodes of the workflow with this path",
      parseName,
    )
    .addOption(choiceOption("--state <state>", "with a tick, only this state", [...states]))
    .action(changes);
  withExamples(withLimit(command, "ticks"), [
    ["changes --limit 10", "the last ten ticks in which something changed"],
    ["changes 412 --state Held", "the jobs that were held or released in one of them"],
  ]);
}
