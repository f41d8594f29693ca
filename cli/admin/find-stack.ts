import { readFile } from "node:fs/promises";
import { CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SNSClient } from "@aws-sdk/client-sns";
import { SQSClient } from "@aws-sdk/client-sqs";
import type { Deployment } from "../../lib/service/admin/deployment.ts";
import { OUTPUTS, type Outputs } from "../../lib/service/admin/outputs.ts";
import { CommandError } from "../errors.ts";

const requestHandler = { connectionTimeout: 10_000, socketTimeout: 30_000 };

function outputsIn(values: unknown): Outputs | null {
  const found = Object.entries(OUTPUTS).map(([name, key]) => [name, Object(values)[key]]);
  return found.every(([, value]) => typeof value === "string") ? Object.fromEntries(found) : null;
}

async function outputsOfStack(name: string): Promise<Outputs> {
  const client = new CloudFormationClient({ requestHandler });
  try {
    const { Stacks = [] } = await client.send(new DescribeStacksCommand({ StackName: name }));
    const outputs = outputsIn(
      Object.fromEntries((Stacks[0]?.Outputs ?? []).map((it) => [it.OutputKey, it.OutputValue])),
    );
    if (!outputs) throw new CommandError(`the stack ${name} lacks jobtrail's outputs: name the one that holds the API`);
    return outputs;
  } catch (error) {
    if ((error as Error).name !== "ValidationError") throw error;
    throw new CommandError(`there is no stack ${name} in this account in ${await client.config.region()}`);
  } finally {
    client.destroy();
  }
}

async function outputsOfFile(path: string, wanted: string | undefined): Promise<Outputs> {
  let stacks: [string, unknown][];
  try {
    // Unlike Buffer's toString, TextDecoder drops a byte-order mark.
    stacks = Object.entries(JSON.parse(new TextDecoder().decode(await readFile(path))) ?? {});
  } catch (error) {
    throw new CommandError(`cannot read the outputs in ${path}: ${(error as Error).message}`);
  }
  const ours = stacks.filter(([name, values]) => outputsIn(values) && name === (wanted ?? name));
  if (ours.length > 1)
    throw new CommandError(`${path} describes ${ours.map(([name]) => name).join(" and ")}: choose with --stack`);
  const outputs = outputsIn(ours[0]?.[1]);
  if (outputs) return outputs;
  throw new CommandError(
    `${path} describes no jobtrail stack${wanted ? ` ${wanted}` : ""}: cdk deploy --outputs-file writes such a file`,
  );
}

/** A deployment on AWS, reached with the user's own credentials. */
export async function findStack(where: { stack: string } | { outputs: string; stack?: string }): Promise<Deployment> {
  const outputs = await ("outputs" in where ? outputsOfFile(where.outputs, where.stack) : outputsOfStack(where.stack));
  const { apiUrl, deadLetterQueueUrl, alarmTopicArn, uploaderPolicyArn } = outputs;
  // The stack's own region, whichever the user's profile names.
  const config = { region: alarmTopicArn.split(":")[3], requestHandler };
  return {
    s3: new S3Client(config),
    dynamo: new DynamoDBClient(config),
    sqs: new SQSClient({ ...config, useQueueUrlAsEndpoint: false }),
    sns: new SNSClient(config),
    settings: { ...outputs, sweepSeconds: Number(outputs.sweepSeconds) },
    apiUrl,
    deadLetterQueueUrl,
    aws: { alarmTopicArn, uploaderPolicyArn },
  };
}
