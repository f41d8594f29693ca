import { type Command, InvalidArgumentError, Option } from "commander";
import type { Client, Whole } from "../lib/client/client.ts";
import { filesClient } from "../lib/client/files.ts";
import type { Param } from "../lib/core/params.ts";
import { type ParamsOf, pathNames, type Question } from "../lib/core/question.ts";
import { PERIOD_SECONDS } from "../lib/core/totals.ts";
import { checkWindow } from "../lib/core/window.ts";
import type { OfflineReading } from "../lib/offline/read.ts";
import { UTC, type Zone } from "../lib/util/zone.ts";
import {
  choiceOption,
  formatOption,
  parseName,
  type QueryOptions,
  withExamples,
  withLimit,
  withLogOptions,
  withServiceOptions,
  zoneOf,
} from "./options.ts";
import { withStrict } from "./output/caveats.ts";
import { showProgress } from "./output/messages.ts";
import { type ListView, printAnswer, printList, type View } from "./output/views.ts";
import { readLogs } from "./read.ts";
import { parseTime, parseWindow, TIME_HELP, type WindowOptions } from "./time.ts";

type Flags<Own> = QueryOptions & WindowOptions & { limit?: number; step?: "hour" | "day" } & Own;

/** `Own` has the flags that `run` reads by itself. */
interface QueryCommand<Own> {
  description: string;
  /** Each of their parameters becomes a flag, but for those in a path. */
  asks: readonly Question[];
  /** It comes before the paths, and is passed to `run`. */
  argument?: [name: string, help: string];
  /** Flags that are no parameter, or that replace a parameter's own. */
  options?: readonly Option[];
  /** What `--limit` counts. */
  limit?: string;
  /** It takes no paths. */
  serviceOnly?: true;
  /** A date is in `--timezone` even where totals are summed by UTC day. */
  localDays?: true;
  examples: Parameters<typeof withExamples>[1];
  /** Replaces `readLogs`. */
  read?(paths: string[], options: Flags<Own>): Promise<OfflineReading>;
  run(query: Query<Own>, argument: string): Promise<unknown>;
}

/** The frame gives these flags their own meaning. */
const FRAME_PARAMS = ["host", "timezone", "limit", "cursor"];

function flagParams({ path, params }: Question): [string, Param][] {
  return Object.entries(params).filter(([name]) => ![...FRAME_PARAMS, ...pathNames(path)].includes(name));
}

const flagOf = (name: string) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function optionOf(
  name: string,
  { kind, help, placeholder = name, choices = [], parse, expected }: Param,
): Option {
  if (kind === "flag") return new Option(flagOf(name), help);
  const flags = `${flagOf(name)} <${placeholder}>`;
  if (kind === "choice") return choiceOption(flags, help, choices);
  // A time is read later, once the zone is known.
  if (kind === "time") return new Option(flags, help);
  return new Option(flags, help).argParser((text) => {
    const value = parse(parseName(text));
    if (value === undefined) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  });
}

/** One run of a command. It asks the logs at `paths`, which it reads once, or with none the service. */
export class Query<Own = unknown> {
  readonly zone: Zone;
  readonly asksService: boolean;
  private read?: Promise<OfflineReading>;
  private opened?: Promise<Client>;

  constructor(
    private readonly command: QueryCommand<Own>,
    readonly paths: string[],
    readonly options: Flags<Own>,
  ) {
    this.zone = zoneOf(options);
    this.asksService = paths.length === 0;
  }

  get showsHosts(): boolean {
    return this.asksService && !this.options.host;
  }

  /** The same flags, on files that are read afresh. */
  withPaths(paths: string[]): Query<Own> {
    return new Query(this.command, paths, this.options);
  }

  reading(): Promise<OfflineReading> {
    this.read ??= (this.command.read ?? readLogs)(this.paths, this.options);
    return this.read;
  }

  client(): Promise<Client> {
    this.opened ??= this.asksService
      ? import("./service.ts").then(({ openService }) => openService(this.options, !this.command.serviceOnly))
      : this.reading().then((reading) => filesClient(reading));
    return this.opened;
  }

  /** The values of a question's flags. Call it before `client`, so that a wrong flag is refused before a long read. */
  params<Q extends Question>(question: Q, more?: Partial<ParamsOf<Q>>): ParamsOf<Q> {
    const { options, zone } = this;
    const values: Record<string, unknown> = { host: options.host, limit: question.list && options.limit };
    for (const [name, { kind, period }] of flagParams(question)) {
      const value = options[name as keyof typeof options];
      values[name] =
        kind === "time" && !period && value !== undefined ? parseTime(flagOf(name), String(value), zone) : value;
    }
    const { from, step } = question.params;
    if (from) {
      const period = (step && options.step) || from.period;
      const timezone = period === "day" && !this.command.localDays ? UTC : zone;
      const window = parseWindow({ ...options, timezone }, period && PERIOD_SECONDS[period === "day" ? "day" : "hour"]);
      Object.assign(values, period ? checkWindow(window, period) : window);
    }
    return { ...values, ...more } as ParamsOf<Q>;
  }

  async whole<Q extends Question>(question: Q, more?: Partial<ParamsOf<Q>>): Promise<Whole<Q>> {
    const params = this.params(question, more);
    return (await this.client()).whole(question, params);
  }

  async print<Q extends Question>(question: Q, view: View<Whole<Q>>, more?: Partial<ParamsOf<Q>>): Promise<Whole<Q>> {
    const answer = await this.whole(question, more);
    printAnswer(this.options.format, answer, view);
    return answer;
  }

  /** The question's list, page by page. The first page's other fields are put in `rest`. */
  async *rows<Row>(question: Question, rest: object = {}): AsyncGenerator<Row[]> {
    const params = this.params(question);
    let count = 0;
    for await (const page of (await this.client()).pages(question, params) as AsyncIterable<Record<string, Row[]>>) {
      const { [question.list ?? ""]: rows = [], next, ...others } = page;
      Object.assign(rest, others, { ...rest });
      count += rows.length;
      yield rows;
      if (next) showProgress(() => `Listed ${count} ${question.list}`);
    }
  }

  /** For an answer that is only a list, which need not fit in memory. */
  printList<Row>(question: Question, view: ListView<Row>): Promise<void> {
    const rest = {};
    return printList(this.options.format, this.rows<Row>(question, rest), view, rest);
  }
}

/** The `define` of a command that asks questions. */
export function queryCommand<Own = unknown>(spec: QueryCommand<Own>): (command: Command) => void {
  return (command) => {
    const params = spec.asks.flatMap(flagParams);
    const takesTimes = params.some(([, { kind }]) => kind === "time");
    command.description(takesTimes ? `${spec.description}\n\n${TIME_HELP}` : spec.description);
    if (spec.argument) command.argument(...spec.argument, parseName);
    if (spec.serviceOnly) withServiceOptions(command);
    else
      withLogOptions(
        command.argument("[paths...]", "files, folders, or - for standard input; with none, the service is asked"),
      );
    const options = [formatOption(), ...params.map((param) => optionOf(...param)), ...(spec.options ?? [])];
    for (const option of new Map(options.map((each) => [each.long, each])).values()) command.addOption(option);
    if (spec.asks.some(({ answer }) => "caveats" in (answer.json.properties as object))) withStrict(command);
    if (spec.limit) withLimit(command, spec.limit);
    withExamples(command, spec.examples).action(async () => {
      const paths = spec.serviceOnly ? [] : command.processedArgs.at(-1);
      await spec.run(new Query(spec, paths, command.opts() as Flags<Own>), command.processedArgs[0]);
    });
  };
}
