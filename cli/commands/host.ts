import type { Command } from "commander";
import { HOST_TAG } from "../../lib/service/access/uploader-policy.ts";
import type { Deployment } from "../../lib/service/admin/deployment.ts";
import { type KnownHost, knownHosts } from "../../lib/service/admin/hosts.ts";
import { planRebuild, startRebuild } from "../../lib/service/admin/rebuild.ts";
import { getHostSettings, updateHostSettings } from "../../lib/service/store/host-settings.ts";
import { lastUploads } from "../../lib/service/store/hosts.ts";
import { logKey } from "../../lib/service/store/log-key.ts";
import { plural } from "../../lib/util/printable.ts";
import { machineZone, type Zone } from "../../lib/util/zone.ts";
import { onService, openTarget, parseHost, type TargetOptions, withTarget } from "../admin/target.ts";
import { CommandError } from "../errors.ts";
import { type FormatOptions, parseCount, parseName, parseZone, withExamples, withFormat } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { note, warn } from "../output/messages.ts";
import { type ListView, printList } from "../output/views.ts";

const VIEW: ListView<KnownHost> = {
  name: "hosts",
  columns: [
    { title: "HOST", cell: ({ host }) => host },
    { title: "ZONE", cell: ({ timezone }) => timezone },
    { title: "DEFAULT SITE", cell: ({ site }) => site },
    { title: "LAST UPLOAD", cell: ({ lastUpload }) => timeCell(lastUpload, machineZone()) },
  ],
  fields: ["host", "timezone", "site", "lastUpload"],
};

/** What an IAM user name and a tag's value both allow, and a shell leaves alone. */
const FITS_IAM = /^[\w.@+=-]{1,55}$/;

function howToUpload({ aws, settings }: Deployment, host: string): string[] {
  const uploads = `It uploads to s3://${settings.bucket}/${logKey({ host, path: "" })}`;
  if (!aws) return [`${uploads}; jobtrail key create gives it a key that is good for nothing else.`];
  if (!FITS_IAM.test(host))
    return [`${uploads} as a user or role with ${aws.uploaderPolicyArn} and the tag ${HOST_TAG}.`];
  const user = `--user-name jobtrail-${host}`;
  return [
    `${uploads}. To give it a key that is good for nothing else:`,
    `  aws iam create-user ${user} --tags Key=${HOST_TAG},Value=${host}`,
    `  aws iam attach-user-policy ${user} --policy-arn ${aws.uploaderPolicyArn}`,
    `  aws iam create-access-key ${user}`,
  ];
}

function add(
  host: string,
  options: TargetOptions & { timezone?: Zone | false; site?: string | false; cores?: number | false; hidden?: boolean },
): Promise<void> {
  const { timezone, site, cores, hidden } = options;
  return onService(openTarget(options), async (service) => {
    const before = await getHostSettings(service, host);
    const after = await updateHostSettings(service, host, (settings) => ({
      ...settings,
      ...(timezone !== undefined && { timezone: timezone ? timezone.name : null }),
      ...(site !== undefined && { site: site || null }),
      ...(cores !== undefined && { cores: cores || null }),
      ...(hidden !== undefined && { hidden }),
    }));
    note(
      `Host ${host}: zone ${after.timezone ?? "not set (UTC is assumed)"}, default site ${after.site ?? "not set"}.`,
    );
    if (after.hidden) note("It is hidden: within ten minutes, only answers that name it will count it.");
    if (!(await lastUploads(service)).has(host)) howToUpload(service, host).forEach(note);
    else if (after.timezone !== before.timezone || after.site !== before.site) {
      note("To apply this to the logs that have been read already, run jobtrail host rebuild.");
    }
  });
}

function list(options: TargetOptions & FormatOptions): Promise<void> {
  return onService(openTarget(options), async (service) =>
    printList(options.format, [await knownHosts(service)], VIEW),
  );
}

function rebuild(host: string, options: TargetOptions & { dryRun?: true; allowMissing?: true }): Promise<void> {
  return onService(openTarget(options), async (service) => {
    const plan = await planRebuild(service, host);
    const { keys, gone } = plan;
    if (keys.length === 0) throw new CommandError(`the bucket holds no file of a host ${host}`);
    if (gone.length > 0) {
      const loss =
        `the bucket no longer holds ${plural(gone.length, "log")} of ${host}, such as ${gone[0]}. ` +
        "A job that is also in a log that remains will lose what only the missing ones said";
      if (!options.allowMissing && !options.dryRun)
        throw new CommandError(`${loss}. Upload them again, or accept that with --allow-missing`);
      warn(loss);
    }
    if (options.dryRun) return note(`Would read ${plural(keys.length, "file")} of ${host} again.`);
    await startRebuild(service, plan);
    note(`Queued ${plural(keys.length, "file")} of ${host}. Its numbers change as they are read.`);
  });
}

export function define(command: Command): void {
  withTarget(command.command("add"))
    .description("Add a host, or change its settings. Those that are not given stay as they are.")
    .argument("<name>", "its name in the bucket, logs/<name>/", parseHost)
    .option("--timezone <zone>", "the zone of its logs, unless an upload names its own", parseZone)
    .option("--no-timezone", "forget its zone")
    .option("--site <name>", "the site of runs whose log names none", parseName)
    .option("--no-site", "forget its default site")
    .option("--cores <count>", "its capacity, which `usage` measures utilisation against", parseCount)
    .option("--no-cores", "forget its capacity")
    .option("--hidden", "leave it out of answers that do not name it, as when it repeats another host's logs")
    .option("--no-hidden", "count it again")
    .action(add);
  withTarget(withFormat(command.command("list")))
    .description("List the hosts that were added or have uploaded.")
    .action(list);
  withTarget(command.command("rebuild"))
    .description("Read a host's files from the bucket anew, in place of what they gave before.")
    .argument("<name>", "the host", parseHost)
    .option("--dry-run", "only say what would be read")
    .option("--allow-missing", "go on although logs that were read are gone from the bucket")
    .action(rebuild);
  withExamples(command, [
    ["host add submit1 --timezone America/Chicago --site Nebraska --stack Jobtrail", "before its first upload"],
    ["host rebuild submit1 --stack Jobtrail", "after correcting its zone or site"],
  ]);
}
