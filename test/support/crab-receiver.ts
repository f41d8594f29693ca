import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export const WEBHOOK_SECRET = "s3cr3t-hook-key";

/** A webhook on loopback until the test ends. It gives each of `answers` once (a status, or "hang"), then 200. */
export async function startReceiver(answers: (number | "hang")[] = []) {
  /** Every body that arrived, and those that were answered with 200. */
  const posts = [];
  const taken = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const answer = answers.shift() ?? 200;
    posts.push(body);
    receiver.arrivals.push(performance.now());
    if (answer === "hang") return;
    if (answer === 200) taken.push(body);
    response.writeHead(answer, answer === 429 ? { "retry-after": receiver.retryAfter } : {}).end(request.url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}/hooks/${WEBHOOK_SECRET}`,
    retryAfter: "1",
    arrivals: [],
    answers,
    posts,
    taken,
    /** The alerts of one kind in the messages that it took. */
    alerts: (kind = "task-failed") => taken.flatMap((body) => body.alerts).filter((alert) => alert.kind === kind),
  };
  return receiver;
}

export async function eventually(holds: () => unknown, what: string) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}
