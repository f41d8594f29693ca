import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { SQS } from "@aws-sdk/client-sqs";
import { buildFunctions } from "../../../scripts/build-functions.ts";
import { startMoto } from "../moto.ts";
import { REGION } from "./account.ts";
import { startCheckpoint } from "./checkpoint.ts";
import { gatewayListener } from "./gateway.ts";
import { startFunction } from "./lambda.ts";
import { listen } from "./listen.ts";
import { createResources } from "./resources.ts";
import { resolveTemplates, synthesize } from "./template.ts";

/**
 * Synthesizes the stacks in `folder` and runs them on loopback. Moto keeps the data and sends the S3 events.
 * Which function runs, with what code, variables and permissions, on which route or queue, comes from the templates.
 */
export async function deploy(folder: string, options = {}) {
  const [bundles, outdir] = [join(folder, "functions"), join(folder, "cdk.out")];
  await buildFunctions(bundles);
  const templates = synthesize({ bundles, outdir, options });

  const started = [];
  const own = async (starting) => started[started.push(await starting) - 1];
  const stop = () => Promise.all(started.map((each) => each.stop()));
  try {
    const moto = await own(startMoto());
    const checkpoint = await own(startCheckpoint(moto.endpoint));
    const server = createServer();
    const gateway = await own(listen(server));
    const stack = resolveTemplates(templates, { sqs: checkpoint.url, api: gateway.url });
    const clients = await createResources(stack, moto.config);

    const functions = {};
    for (const lambda of stack.functions) {
      checkpoint.principals.set(lambda.name, lambda);
      functions[lambda.name] = await own(startFunction(lambda, { outdir, endpoint: checkpoint.url }));
    }
    const invoke = (id, event, seconds?) =>
      functions[stack.functions.find(({ arn, ref }) => id === arn || id === ref).name].invoke(event, seconds);
    server.on("request", gatewayListener(stack, invoke));

    const credentials = { accessKeyId: "ingest", secretAccessKey: "dummy" };
    const queues = {
      asIngest: new SQS({ ...moto.config, endpoint: checkpoint.url, credentials }),
      direct: clients.sqs,
    };

    const outputsFile = join(folder, "outputs.json");
    await writeFile(outputsFile, JSON.stringify({ JobtrailData: {}, Jobtrail: stack.outputs }));
    return {
      ...clients,
      stack,
      moto,
      checkpoint,
      functions,
      outputsFile,
      stop,
      /** `lane` 0 is the upload queue, and 1 that of status reports. */
      drainQueue: (seconds?: number, lane = 0) =>
        drainQueue(stack, lane, queues, (id, event) => invoke(id, event, seconds)),
      async runSchedule() {
        const event = { source: "aws.events", "detail-type": "Scheduled Event", detail: {} };
        for (const { Arn } of stack
          .all("Events::Rule")
          .flatMap((rule) => (rule.ScheduleExpression ? rule.Targets : [])))
          await invoke(Arn, event);
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Plays the event source mapping, under the role of ingest, until no message is visible. A failed message comes back at once. */
async function drainQueue(stack, lane, { asIngest: sqs, direct }, invoke) {
  const { EventSourceArn, FunctionName, BatchSize, FunctionResponseTypes } =
    stack.all("Lambda::EventSourceMapping")[lane];
  const QueueUrl = stack.all("SQS::Queue").find(({ arn }) => arn === EventSourceArn).ref;
  await sqs.getQueueAttributes({ QueueUrl });
  for (;;) {
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: BatchSize,
      MessageSystemAttributeNames: ["All"],
    });
    if (Messages.length === 0) return;
    const Records = Messages.map((message) => ({
      messageId: message.MessageId,
      receiptHandle: message.ReceiptHandle,
      body: message.Body,
      attributes: message.Attributes,
      messageAttributes: {},
      eventSource: "aws:sqs",
      eventSourceARN: EventSourceArn,
      awsRegion: REGION,
    }));
    const { batchItemFailures } = await invoke(FunctionName, { Records });
    const failures = FunctionResponseTypes?.includes("ReportBatchItemFailures") ? batchItemFailures : [];
    for (const { MessageId, ReceiptHandle } of Messages) {
      if (failures.some(({ itemIdentifier }) => itemIdentifier === MessageId)) {
        await direct.changeMessageVisibility({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 });
      } else {
        await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
      }
    }
  }
}
