import { SendMessageCommand } from "@aws-sdk/client-sqs";
import { expect, it, vi } from "vitest";
import { folderService, jobLog } from "../../support/folder-service.ts";

it("reads the uploads that an outage turned into dead letters, and keeps what it does not understand", async () => {
  const { admin, upload, caughtUp, get, services, runtime } = await folderService({ maxReceives: 2 });
  const { deadLetters } = runtime.backing.queue;
  services.s3.middlewareStack.add(() => () => Promise.reject(new Error("S3 is down")), { name: "outage" });
  for (const id of [1, 2, 2]) await upload("alpha", `run ${id}+.log`, jobLog(`${id}.0`));
  await services.sqs.send(new SendMessageCommand({ QueueUrl: services.settings.queueUrl, MessageBody: "hello" }));
  await vi.waitFor(() => expect([runtime.backing.queue.messages.size, deadLetters.size > 2]).toEqual([0, true]), {
    timeout: 60_000,
  });
  services.s3.middlewareStack.remove("outage");
  const dead = deadLetters.size;

  const stdout = "logs/alpha/run 1+.log\nlogs/alpha/run 2+.log\n";
  expect(await admin("redrive", "--dry-run", "--discard-foreign")).toMatchObject({ stdout });
  expect(deadLetters.size).toBe(dead);
  expect(await admin("redrive")).toEqual({ code: 1, stdout, stderr: expect.stringMatching(/kept 1 message .* hello/) });
  expect(await admin("redrive", "--discard-foreign")).toMatchObject({ code: 0, stdout: "" });
  await caughtUp();
  expect((await get("/v1/report")).counts.Completed).toBe(2);
});
