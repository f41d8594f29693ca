import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SNSClient } from "@aws-sdk/client-sns";
import { SQSClient } from "@aws-sdk/client-sqs";
import type { Clients } from "../service/services.ts";
import { REGION } from "./names.ts";
import type { Tables } from "./tables.ts";

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
}

/** Everything is spelled out, so that the user's own AWS settings cannot send a call elsewhere. */
function configuration(endpoint: string, credentials: Credentials) {
  const fixed = { useFipsEndpoint: false, useDualstackEndpoint: false, defaultsMode: "legacy" } as const;
  // The SDK adds fields to the credentials that it is given.
  return { endpoint, region: REGION, credentials: { ...credentials }, ...fixed };
}

export interface ClientOptions {
  /** DynamoDB calls go straight to these, unsigned and with no socket. */
  tables?: Tables;
  /** Saves rebuilding the SDK's middleware for each call, but ignores any that is added after the first. */
  cacheMiddleware?: boolean;
}

export function localClients(endpoint: string, credentials: Credentials, options: ClientOptions = {}): Clients {
  const { tables, cacheMiddleware } = options;
  const config = { ...configuration(endpoint, credentials), cacheMiddleware };
  return {
    s3: new S3Client({ ...config, forcePathStyle: true }),
    dynamo: new DynamoDBClient({ ...config, ...(tables && inProcess(tables)) }),
    sqs: new SQSClient({ ...config, useQueueUrlAsEndpoint: false }),
    sns: new SNSClient(config),
  };
}

export function destroyClients({ s3, dynamo, sqs, sns }: Clients): void {
  for (const client of [s3, dynamo, sqs, sns]) client.destroy();
}

function inProcess(tables: Tables) {
  return {
    signer: { sign: async <Request>(request: Request) => request },
    requestHandler: {
      async handle({ headers, body }: { headers: Record<string, string>; body: string | Uint8Array }) {
        const text = typeof body === "string" ? body : new TextDecoder().decode(body);
        const reply = await tables.answer(headers["x-amz-target"] ?? "", text);
        return {
          response: { statusCode: reply.status, headers: reply.headers, body: Buffer.from(String(reply.body)) },
        };
      },
    },
  };
}
