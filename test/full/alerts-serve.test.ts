import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { inParallel } from "../../lib/util/concurrency.ts";
import { folderWith, jobtrail, jobtrailJson } from "../support/cli.ts";
import { crabLog, FAILED, FAILED_AGAIN, HOUR, RESUBMITTED, RUNNING, TASK } from "../support/crab.ts";
import { eventually, startReceiver, WEBHOOK_SECRET } from "../support/crab-receiver.ts";
import { spawnService } from "../support/service.ts";

const STORY = [RUNNING, FAILED, FAILED, RESUBMITTED, FAILED_AGAIN];
/** Old enough to be read at once. */
const SETTLED = { mtime: Math.floor(Date.now() / 1000) - HOUR };

async function serve(folder: string, args: string[], options = {}) {
  const service = await spawnService(folder, args, options);
  onTestFinished(() => service.stop("SIGKILL"));
  const allDelivered = async () => (await service.all("/v1/alerts", "alerts")).every(({ delivered }) => delivered);
  return {
    ...service,
    async tell(reports: number) {
      await service.upload("lx", "crab_ttbar/crab.log", crabLog(STORY.slice(0, reports)), SETTLED);
      await service.caughtUp();
    },
    delivered: () => eventually(allDelivered, "every alert to be delivered"),
  };
}

it("sends two task-failed alerts through refusals, a hang and a kill between storing and sending", async () => {
  const receiver = await startReceiver([503, 429, "hang"]);
  const folder = folderWith();
  const first = await serve(folder, ["--webhook", receiver.url]);
  for (const reports of [1, 2, 2, 1, 3]) await first.tell(reports);
  await first.delivered();
  expect(receiver.posts).toHaveLength(4);
  await first.tell(4);
  await first.delivered();

  receiver.answers.push("hang");
  await first.upload("lx", "crab_ttbar/crab.log", crabLog(STORY), SETTLED);
  await eventually(() => receiver.answers.length === 0, "the second alert to be on its way");
  const { stderr } = await first.stop("SIGKILL");
  expect(receiver.alerts()).toHaveLength(1);

  const second = await serve(folder, ["--webhook", receiver.url]);
  for (const reports of [2, 5, 4, 5]) await second.tell(reports);
  await second.delivered();
  const { alerts } = await jobtrailJson(["alerts", "--kind", "task-failed"], { env: second.env });
  expect(alerts).toMatchObject([{ subject: TASK }, { subject: TASK }]);
  expect(receiver.alerts().map(({ id }) => id)).toEqual(alerts.map(({ id }) => id).reverse());
  expect(receiver.alerts("task-recovered")).toHaveLength(1);
  expect(stderr).toContain(`ALERT CRAB task failed on lx: ${TASK}`);
  expect(stderr).toContain("no answer in 5 seconds");
  expect(stderr + JSON.stringify(alerts)).not.toContain(WEBHOOK_SECRET);
});

it("names 200 tasks that fail at once in a few messages, and lists them as the offline command does", async () => {
  const names = Array.from({ length: 200 }, (_, n) => `250601_080000:alice_crab_Run2024F_Muon_skim_v3_part${n}`);
  const files = Object.fromEntries(
    names.map((task, n) => [
      `crab_${n}/crab.log`,
      crabLog([RUNNING, n % 4 ? FAILED : FAILED_AGAIN].map((report) => ({ ...report, task }))),
    ]),
  );
  const receiver = await startReceiver();
  const service = await serve(folderWith(), ["--webhook", receiver.url, "--interval", "3"]);
  await inParallel(Object.entries(files), ([path, text]) => service.upload("local", path, text, SETTLED));
  await service.caughtUp();
  await service.delivered();

  const texts = receiver.taken.map(({ text }) => text);
  expect(texts.length).toBeLessThanOrEqual(12);
  expect(Math.max(...texts.map((text) => text.length))).toBeLessThanOrEqual(4000);
  expect(
    texts
      .join()
      .match(/250601_080000:\w+/g)
      .sort(),
  ).toEqual(names.toSorted());
  const offline = await jobtrailJson(["tasks", "."], { cwd: folderWith(files) });
  expect(offline.total).toBe(200);
  expect(await jobtrailJson(["tasks"], { env: service.env })).toEqual(offline);
});

it("takes channels from a config file, and tests each of them", async () => {
  const [good, bad] = [await startReceiver(), await startReceiver(Array(20).fill(404))];
  const channels = { good: { type: "webhook" }, bad: { type: "webhook", owners: ["bob"] } };
  const folder = folderWith({ "alerts.json": JSON.stringify({ channels }) });
  const data = join(folder, "data");
  const env = { JOBTRAIL_WEBHOOK_GOOD: good.url, JOBTRAIL_WEBHOOK_BAD: bad.url };
  await serve(data, ["--alerts", join(folder, "alerts.json")], { env });

  expect(await jobtrail(["test-alert", "--data", data, "--owner", "alice"])).toMatchObject({ code: 0 });
  expect([good.alerts("test").length, bad.posts.length]).toEqual([1, 0]);
  const { code, stdout } = await jobtrail(["test-alert", "--data", data]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^good +delivered/m);
  expect(stdout).toMatch(/^bad +pending +the receiver answered 404/m);
});
