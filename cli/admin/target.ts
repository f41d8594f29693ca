import { type Command, InvalidArgumentError, Option } from "commander";
import { destroyClients } from "../../lib/serve/clients.ts";
import { connectToFolder } from "../../lib/serve/connection.ts";
import { ServeError } from "../../lib/serve/errors.ts";
import type { Deployment } from "../../lib/service/admin/deployment.ts";
import { describeFailure, isCallFailure } from "../../lib/util/call-failure.ts";
import { CommandError, EXIT } from "../errors.ts";
import { parseName } from "../options.ts";
import { findStack } from "./find-stack.ts";

export interface TargetOptions {
  stack?: string;
  outputs?: string;
  data?: string;
}

export const TARGET_HELP = "--stack NAME or --outputs FILE for AWS, or --data DIR for a running jobtrail serve";

/** The options that say which service an admin command works on. */
export function withTarget(command: Command): Command {
  return command
    .option("--stack <name>", "the service's CloudFormation stack, such as Jobtrail", parseName)
    .option("--outputs <file>", "a file written by cdk deploy --outputs-file", parseName)
    .addOption(
      new Option("--data <dir>", "the folder of a running jobtrail serve")
        .argParser(parseName)
        .conflicts(["stack", "outputs"]),
    );
}

export function parseHost(name: string): string {
  if (name === "" || name !== name.trim() || /[/\p{Cc}]/u.test(name) || /^\.\.?$/.test(name) || name.length > 255) {
    throw new InvalidArgumentError("A host's name is one folder of the bucket, such as submit1.example.org.");
  }
  return name;
}

export async function openFolder(data: string) {
  const { clients, connection, ...places } = await connectToFolder(data);
  return { ...clients, ...places, apiUrl: connection.api, aws: null, connection };
}

export function openTarget({ stack, outputs, data }: TargetOptions): Promise<Deployment> {
  if (data) return openFolder(data);
  if (outputs) return findStack({ outputs, stack });
  if (stack) return findStack({ stack });
  throw new CommandError(`say which service: ${TARGET_HELP}`);
}

/** Does some work on a service, and turns a call that fails into one message. */
export async function onService<Opened extends Deployment>(
  opening: Promise<Opened>,
  work: (deployment: Opened) => Promise<void>,
): Promise<void> {
  let deployment: Opened | undefined;
  try {
    deployment = await opening;
    await work(deployment);
  } catch (error) {
    if (error instanceof ServeError) throw new CommandError(error.message);
    if (!isCallFailure(error)) throw error;
    const hint = deployment?.aws === null ? ". Is jobtrail serve still running?" : "";
    throw new CommandError(`a call to the service failed: ${describeFailure(error)}${hint}`, EXIT.service);
  } finally {
    if (deployment) destroyClients(deployment);
  }
}
