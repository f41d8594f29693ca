import { type Command, Option } from "commander";
import { STATUS_COMMANDS } from "../../lib/systems/index.ts";
import { parseName, parseSeconds, parseZone, withExamples, withPatterns } from "../options.ts";
import { runSync } from "../sync/run.ts";

export function define(command: Command): void {
  command
    .description(
      "Mirror the logs in a folder to logs/<host>/ in the bucket. It sends only logs, only what is new, and no job " +
        "environment or CRAB debug record. It never deletes.\n\n" +
        "Credentials and the endpoint come from the usual AWS_* settings, AWS_ENDPOINT_URL among them.",
    )
    .argument("<folder>", "the folder to mirror, with all below it")
    .requiredOption("--host <name>", "this submit host's name in the bucket", parseName)
    .option("--bucket <name>", "the bucket (default: JOBTRAIL_BUCKET)", parseName)
    .option("--prefix <path>", "put the files below logs/<host>/<path>/, to keep two folders apart")
    .option("--timezone <zone>", "the zone that the logs are written in (default: this machine's)", parseZone);
  withPatterns(command)
    .addOption(new Option("--dry-run", "say what would be sent, and change nothing").conflicts("watch"))
    .option("--pack", "send the small files that changed as one object, which suits a log for each job")
    .option("--resend", "ignore the notes: list the bucket, and send whatever it lacks")
    .option("--watch", "keep running, and look again after each interval")
    .option("--interval <seconds>", "with --watch, the pause between two looks", parseSeconds, 60);
  for (const { flag, help } of STATUS_COMMANDS) command.option(flag, help);
  command
    .option("--command-timeout <seconds>", "stop any of those commands after this long", parseSeconds, 120)
    .option("--command-interval <seconds>", "with --watch, how often to run those commands", parseSeconds, 600)
    .option("--state <folder>", "where to keep the lock and notes (default: ~/.local/state/jobtrail)", parseName)
    .addOption(new Option("--verbose", "also list the files that were not sent, and why").conflicts("quiet"))
    .option("--quiet", "print only warnings")
    .action((folder, options) => {
      const asked = STATUS_COMMANDS.filter(({ flag }) => options[new Option(flag).attributeName()]);
      return runSync(folder, { ...options, asked });
    });
  withExamples(command, [
    ["sync ~/runs --host submit1 --dry-run --verbose", "see what would leave this machine"],
    ["sync /var/log/condor --host submit1 --include 'EventLog*' --watch", "follow the pool's global log"],
    ["sync ~/runs --host submit1 --pack", "a log for each job"],
    ["sync ~/crab_projects --host lxplus-ann --crab-status --quiet", "from cron"],
  ]);
}
