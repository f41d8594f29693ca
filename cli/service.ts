import type { Client } from "../lib/client/client.ts";
import { serviceClient } from "../lib/client/http.ts";
import { hostsQuestion } from "../lib/questions/hosts.ts";
import { CommandError } from "./errors.ts";
import type { LogOptions } from "./options.ts";
import { warn } from "./output/messages.ts";

/** The service at JOBTRAIL_URL. `takesPaths` tells whether the command could have read files instead. */
export async function openService({ include, exclude, host }: LogOptions, takesPaths: boolean): Promise<Client> {
  if (include || exclude) throw new CommandError("--include and --exclude choose files in folders: give a folder");
  if (takesPaths && !process.env.JOBTRAIL_URL) {
    throw new CommandError("give the paths of some logs, or set JOBTRAIL_URL and JOBTRAIL_TOKEN to ask a service");
  }
  const client = serviceClient();
  // A mistyped host would otherwise give zeros that pass for the truth.
  if (host !== undefined && (await client.whole(hostsQuestion, { host })).hosts.length === 0) {
    warn(`the service knows no host ${host}; \`jobtrail hosts\` lists those that it does`);
  }
  return client;
}
