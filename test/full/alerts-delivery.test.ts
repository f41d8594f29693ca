import { expect, it } from "vitest";
import { createReportHandler } from "../../lib/service/aggregate/handler.ts";
import { alertHooks } from "../../lib/service/alerts/setup.ts";
import { storeAlert } from "../../lib/service/alerts/store.ts";
import { testAlert } from "../../lib/service/alerts/test-alert.ts";
import { createToken } from "../../lib/service/store/tokens.ts";
import { crabLog, FAILED, HOUR } from "../support/crab.ts";
import { startAlerting } from "../support/crab-alerts.ts";
import { startReceiver, WEBHOOK_SECRET } from "../support/crab-receiver.ts";

const webhook = { type: "webhook" };
const failedLog = (name: string) => crabLog([{ ...FAILED, task: `250601_080000:${name}` }]);

async function withReceivers(channels: Record<string, object>, answers = {}) {
  const receivers = {};
  const variables = {};
  for (const name of Object.keys(channels)) {
    receivers[name] = await startReceiver(answers[name]);
    variables[`JOBTRAIL_WEBHOOK_${name.toUpperCase()}`] = receivers[name].url;
  }
  return { ...receivers, service: await startAlerting({ channels }, variables) };
}

it("backs off from a failing receiver, as long as it asks, while other channels go on", async () => {
  const { service, sick, well } = await withReceivers({ sick: webhook, well: webhook }, { sick: [503, 503, 429] });
  sick.retryAfter = "120";
  await service.put("crab.log", crabLog([FAILED]));
  const [waiting] = await service.alerts();
  expect(waiting).toMatchObject({
    delivered: false,
    deliveries: [
      { channel: "topic", state: "delivered" },
      { channel: "sick", state: "pending", error: "the receiver answered 503" },
      { channel: "well", state: "delivered" },
    ],
  });
  const postsAfter = async (seconds: number) => service.pass(seconds).then(() => sick.posts.length);
  expect([await postsAfter(0), await postsAfter(1), await postsAfter(1), await postsAfter(1)]).toEqual([1, 2, 2, 3]);
  expect([await postsAfter(119), await postsAfter(1), await postsAfter(HOUR)]).toEqual([3, 4, 4]);
  expect([sick, well].map((receiver) => receiver.alerts().map(({ id }) => id))).toEqual([[waiting.id], [waiting.id]]);
  expect((await service.alerts())[0].delivered).toBe(true);
  expect(service.logged.join()).toContain("503");
  expect(JSON.stringify([waiting, service.logged, service.published])).not.toContain(WEBHOOK_SECRET);
});

it("leaves a second between two messages to one webhook, as Slack asks", async () => {
  const { service, chat } = await withReceivers({ chat: webhook });
  await service.put("a.log", failedLog("alice_crab_a"));
  await service.put("b.log", failedLog("alice_crab_b"));
  expect(chat.arrivals).toHaveLength(2);
  // Timers can fire a millisecond early.
  expect(chat.arrivals[1] - chat.arrivals[0]).toBeGreaterThan(990);
});

it("abandons an alert after three days of failure, and says so", async () => {
  const { service, gone } = await withReceivers({ gone: webhook }, { gone: [404, 404] });
  await service.put("crab.log", crabLog([FAILED]));
  await service.pass(73 * HOUR);
  const [{ delivered, deliveries }] = await service.alerts();
  expect([delivered, gone.posts.length]).toEqual([false, 1]);
  expect(deliveries[1]).toMatchObject({ state: "abandoned", error: "the receiver answered 404" });
});

it("routes by host, owner and kind, and a test alert to all", async () => {
  const { service, fnal, bob, mild } = await withReceivers({
    fnal: { ...webhook, hosts: ["lpc"] },
    bob: { ...webhook, owners: ["bob"] },
    mild: { ...webhook, kinds: ["task-stalled"] },
  });
  await service.put("a.log", failedLog("alice_crab_a"), "lpc");
  await service.put("b.log", failedLog("bob_crab_b"), "lx");
  await storeAlert(service.services, testAlert(service.services.now(), {}));
  await service.pass(1);
  const subjects = ({ taken }) => taken.flatMap(({ alerts }) => alerts.map(({ subject }) => subject.split(":").at(-1)));
  expect([fnal, bob, mild].map(subjects)).toEqual([
    ["alice_crab_a", "test-alert"],
    ["bob_crab_b", "test-alert"],
    ["test-alert"],
  ]);

  const { secret } = await createToken(service.services, { name: "lpc", hosts: ["lpc"], created: 0, expires: null });
  expect((await service.get("/v1/alerts", secret)).alerts.map(({ host }) => host)).toEqual(["lpc"]);
  expect((await service.get("/v1/tasks", secret)).tasks.map(({ host }) => host)).toEqual(["lpc"]);
  expect((await service.request("/v1/tasks/250601_080000:bob_crab_b", secret)).status).toBe(404);
});

/** A report function whose tables fail from the nth write of alert data on, as if it had died there. */
function dyingHandler(service, writes: number) {
  const clients = service.runtime.backing.newClients();
  const life = { writes, died: false };
  const middleware = (next, context) => async (call) => {
    const key = (call.input.Item ?? call.input.Key)?.pk?.S ?? "";
    if (/^(Put|Delete)/.test(context.commandName) && key.startsWith("alert") && life.writes-- <= 0) life.died = true;
    if (life.died) throw new Error("died");
    return next(call);
  };
  clients.dynamo.middlewareStack.add(middleware, { step: "initialize" });
  const handler = createReportHandler({ ...service.services, ...clients }, alertHooks(service.alerting));
  return () =>
    handler().then(
      () => life.died,
      () => life.died,
    );
}

it("loses no alert and makes no second one, whichever write a crash comes before", async () => {
  const { service, chat } = await withReceivers({ chat: webhook });
  let crashes = 0;
  for (let died = true; died; crashes++) {
    await service.upload("lx", `${crashes}.log`, failedLog(`alice_crab_${crashes}`));
    await service.ingested();
    died = await dyingHandler(service, crashes)();
    await service.pass(11);
  }
  const alerts = await service.alerts();
  expect(crashes).toBeGreaterThan(12);
  expect(new Set(alerts.map(({ subject }) => subject)).size).toBe(crashes);
  expect(alerts.map(({ delivered }) => delivered)).toEqual(Array(crashes).fill(true));
  expect(new Set(chat.alerts().map(({ id }) => id))).toEqual(new Set(alerts.map(({ id }) => id)));
});

it("sends each alert once when report functions race", async () => {
  const { service, chat } = await withReceivers({ chat: webhook });
  for (let task = 0; task < 6; task++) await service.upload("lx", `${task}.log`, failedLog(`alice_crab_${task}`));
  await service.ingested();
  await Promise.all([1, 2, 3].map(() => createReportHandler(service.services, alertHooks(service.alerting))()));
  await service.pass(11);
  expect([(await service.alerts()).length, chat.alerts().length]).toEqual([6, 6]);
});
