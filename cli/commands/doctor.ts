import { type Command, Option } from "commander";
import type { Finding } from "../../lib/service/admin/checks/check.ts";
import { examine } from "../../lib/service/admin/doctor.ts";
import { csvText } from "../../lib/util/csv.ts";
import { printable } from "../../lib/util/printable.ts";
import { examineSubmitHost } from "../admin/submit-host.ts";
import { onService, openTarget, parseHost, TARGET_HELP, type TargetOptions, withTarget } from "../admin/target.ts";
import { CommandError, EXIT } from "../errors.ts";
import { type FormatOptions, withExamples, withFormat } from "../options.ts";
import { printAnswer, type View } from "../output/views.ts";

const VIEW: View<{ checks: Finding[] }> = {
  *table({ checks }) {
    for (const { check, status, detail, advice } of checks) {
      yield `${status.padEnd(9)}${check.padEnd(9)}${printable(detail)}\n`;
      if (advice) yield `${" ".repeat(18)}${printable(advice)}\n`;
    }
  },
  csv: ({ checks }) => csvText(["check", "status", "detail", "advice"], checks),
};

async function doctor(options: TargetOptions & FormatOptions & { host?: string }): Promise<void> {
  const now = Date.now() / 1000;
  const show = (checks: Finding[]) => {
    printAnswer(options.format, { checks }, VIEW);
    if (checks.some(({ status }) => status === "failed")) process.exitCode = EXIT.no;
  };
  if (options.host) return show(await examineSubmitHost(options.host, now));
  if (!(options.stack ?? options.outputs ?? options.data)) {
    throw new CommandError(`say what to check: --host NAME for this submit host, ${TARGET_HELP}`);
  }
  await onService(openTarget(options), async (service) =>
    show(await examine(service, now, process.env.JOBTRAIL_TOKEN?.trim())),
  );
}

export function define(command: Command): void {
  withTarget(withFormat(command))
    .description(
      "Check a service or a submit host, and say what is wrong. It changes nothing, and exits 1 if a check fails.",
    )
    .addOption(
      new Option("--host <name>", "check this machine's settings as that submit host")
        .argParser(parseHost)
        .conflicts(["stack", "outputs", "data"]),
    )
    .action(doctor);
  withExamples(command, [
    ["doctor --stack Jobtrail", "a deployment on AWS"],
    ["doctor --data ~/.jobtrail", "a running jobtrail serve"],
    ["doctor --host submit1", "can this machine upload and ask?"],
  ]);
}
