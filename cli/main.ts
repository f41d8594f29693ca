import { Command, CommanderError } from "commander";
import { printableLines } from "../lib/util/printable.ts";
import manifest from "../package.json" with { type: "json" };
import { COMMANDS } from "./commands/index.ts";
import { EXIT } from "./errors.ts";
import { reportFailure } from "./failure.ts";
import { print } from "./output/stdout.ts";

/** Scripts written for other log tools spell these two as options. */
const SPELLED_AS_OPTIONS = ["has-pending-jobs", "job-failed"];

const OVERVIEW = `
With paths, a query reads those logs on the spot. Without, it asks the service at
JOBTRAIL_URL, with the token in JOBTRAIL_TOKEN.

Examples:
  jobtrail report job.log                 sites and problem machines in one log
  jobtrail jobs --state Held logs/        held jobs in a folder of logs
  jobtrail serve --data ~/.jobtrail       the whole service on this machine
  jobtrail help report                    one command's options`;

function withCommandFirst(args: readonly string[]): string[] {
  if (!args[0]?.startsWith("-")) return [...args];
  for (const [index, arg] of args.entries()) {
    if (arg === "--") break;
    const name = SPELLED_AS_OPTIONS.find((name) => arg === `--${name}` || arg.startsWith(`--${name}=`));
    if (name === undefined) continue;
    const log = arg.slice(`--${name}=`.length);
    return [name, ...args.toSpliced(index, 1, ...(log ? [log] : []))];
  }
  return [...args];
}

async function main(args: string[]): Promise<void> {
  const program = new Command("jobtrail")
    .description("Job states, changes and site reports from the logs that batch systems already write")
    .version(manifest.version)
    .commandsGroup("Help:")
    .helpCommand("help [command]", "One command's options and examples")
    .enablePositionalOptions()
    .addHelpText("after", OVERVIEW)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: print,
      outputError: (text, write) => write(printableLines(text.replace(/^error: /, "jobtrail: "))),
    })
    .exitOverride();
  const wanted = args[0] === "help" ? args[1] : args[0];
  const chosen = COMMANDS.find(([name]) => name === wanted);
  for (const [name, summary, load, group] of chosen ? [chosen] : COMMANDS) {
    const command = program.command(name).summary(summary).description(summary).helpGroup(`${group}:`);
    if (chosen) (await load()).define(command.configureHelp({}));
  }
  await program.parseAsync(args, { from: "user" });
}

// The SDK is bundled at a release that runs on Node 20, so its notice that later ones will not is of no use.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

// Node's own exit code for a crash is 1, which has-pending-jobs and job-failed give as an answer.
process.on("uncaughtException", (error) => process.exit(reportFailure(error)));

main(withCommandFirst(process.argv.slice(2))).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  else process.exit(reportFailure(error));
});
