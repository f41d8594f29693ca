import type { Command } from "commander";
import { createUploadKey, listUploadKeys, revokeUploadKey, type UploadKey } from "../../lib/serve/upload-keys.ts";
import { machineZone } from "../../lib/util/zone.ts";
import { onService, openFolder, parseHost } from "../admin/target.ts";
import { CommandError } from "../errors.ts";
import { type FormatOptions, parseName, withExamples, withFormat } from "../options.ts";
import { timeCell } from "../output/cells.ts";
import { note } from "../output/messages.ts";
import { print } from "../output/stdout.ts";
import { type ListView, printList } from "../output/views.ts";

type Folder = { data: string };

const VIEW: ListView<UploadKey> = {
  name: "keys",
  columns: [
    { title: "ACCESS KEY", cell: (key) => key.accessKeyId },
    { title: "HOST", cell: (key) => key.host },
    { title: "CREATED", cell: (key) => timeCell(key.created, machineZone()) },
  ],
  fields: ["accessKeyId", "host", "created"],
};

async function openKeys({ data }: Folder) {
  const service = await openFolder(data);
  return { ...service, credentials: service.connection };
}

function create(host: string, options: Folder): Promise<void> {
  return onService(openKeys(options), async (service) => {
    const { polled, bucket, s3Endpoint, region } = service.connection;
    if (polled)
      throw new CommandError(`this service reads the bucket ${polled.bucket}, whose own store makes its keys`);
    const { accessKeyId, secretAccessKey } = await createUploadKey(service, host);
    const variables = {
      JOBTRAIL_BUCKET: bucket,
      AWS_ENDPOINT_URL: s3Endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
    };
    note(`This key is good only under logs/${host}/. It is shown only now:`);
    for (const [name, value] of Object.entries(variables)) print(`export ${name}='${value}'\n`);
  });
}

function list(options: Folder & FormatOptions): Promise<void> {
  return onService(openKeys(options), async (service) =>
    printList(options.format, [await listUploadKeys(service)], VIEW),
  );
}

function revoke(id: string, options: Folder): Promise<void> {
  return onService(openKeys(options), async (service) => {
    if (!(await revokeUploadKey(service, id)))
      throw new CommandError(`there is no upload key ${id}: see jobtrail key list`);
    note(`Key ${id} is revoked.`);
  });
}

export function define(command: Command): void {
  const subcommand = (name: string, description: string) =>
    command
      .command(name)
      .description(description)
      .requiredOption("--data <dir>", "the folder of a running jobtrail serve", parseName);
  command.description(
    "Upload keys for the S3 endpoint of jobtrail serve. On AWS, IAM makes them: see jobtrail host add.",
  );
  subcommand("create", "Make a key for one host, and print it as shell settings.")
    .argument("<host>", "the host", parseHost)
    .action(create);
  withFormat(subcommand("list", "List the keys, without their secrets.")).action(list);
  subcommand("revoke", "Refuse a key from the next request on.").argument("<id>", "its access key id").action(revoke);
  withExamples(command, [
    ["key create submit1 --data ~/.jobtrail > submit1.env", "what jobtrail sync needs on submit1"],
  ]);
}
