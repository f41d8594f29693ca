import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { alertConfig } from "../../lib/questions/alerts/config.ts";
import { alertingOnOneMachine } from "../../lib/service/alerts/on-one-machine.ts";
import { folderWith, jobtrailJson } from "../support/cli.ts";
import { FAILED, HOUR, logged, statusText } from "../support/crab.ts";
import { eventually, startReceiver } from "../support/crab-receiver.ts";
import { SMTP_PASSWORD, startMailServer } from "../support/mail-receiver.ts";
import { spawnService, startService } from "../support/service.ts";

it("sends a digest once by mail and by webhook across kills, with a hostile name as text", async () => {
  const now = Math.floor(Date.now() / 1000);
  const iso = (hoursAgo: number) => new Date((now - hoursAgo * HOUR) * 1000).toISOString();
  const task = `${iso(48).slice(2, 19).replace(/[-:]/g, "").replace("T", "_")}:alice_crab_<img/src=x><!channel>\`x`;
  const digest = { at: iso(2).slice(11, 16) };
  const channels = {
    chat: { type: "webhook", kinds: ["digest"] },
    mail: { type: "email", addresses: ["alice@example.org"], owners: ["alice"], kinds: ["digest"] },
  };
  const log = logged(now - 5 * HOUR, statusText({ ...FAILED, task }));
  const cwd = folderWith({ "alerts.json": JSON.stringify({ digest, channels }), "logs/a/crab.log": log });
  const folder = join(cwd, "data");
  const alerting = alertingOnOneMachine(alertConfig({ digest }));
  const earlier = await startService({ folder, alerting, now: () => now - 3 * HOUR });
  await earlier.upload("local", "logs/a/crab.log", log, { mtime: now - 4 * HOUR });
  await earlier.caughtUp().finally(earlier.stop);

  const [chat, mail] = [await startReceiver(Array(9).fill("hang")), await startMailServer()];
  mail.hangs = true;
  const serve = async () => {
    const env = { ...mail.env(), JOBTRAIL_WEBHOOK_CHAT: chat.url };
    const service = await spawnService(folder, ["--alerts", join(cwd, "alerts.json")], { env });
    onTestFinished(() => service.stop("SIGKILL"));
    return service;
  };
  const first = await serve();
  await eventually(() => mail.hung > 0 && chat.posts.length > 0, "both messages to be on their way");
  const killed = await first.stop("SIGKILL");
  [mail.hangs, chat.answers.length] = [false, 0];

  const second = await serve();
  const digests = (service) => service.all("/v1/alerts?kind=digest", "alerts");
  await eventually(async () => (await digests(second)).every(({ delivered }) => delivered), "the digests to arrive");
  const { stderr } = await second.stop("SIGKILL");
  const third = await serve();
  const period = ["digest", "--from", "24h", "--to", String(now), "--format", "json"];
  const [served, offline] = [
    await jobtrailJson(period, { env: third.env }),
    await jobtrailJson([...period, "logs"], { cwd }),
  ];
  expect(served.broken).toEqual(offline.broken);
  expect(await digests(third)).toMatchObject([{ delivered: true }, { delivered: true }]);

  expect([chat.taken.length, mail.mails.length]).toEqual([1, 1]);
  expect(chat.taken[0].text).toContain("alice_crab_‹img/src=x›‹!channel›ˋx`");
  expect(mail.mails[0].body.split("text/html")[1]).toContain("alice_crab_&#60;img/src=x&#62;");
  for (const secret of [SMTP_PASSWORD, encodeURIComponent(SMTP_PASSWORD)])
    expect(killed.stderr + stderr + JSON.stringify(await digests(third))).not.toContain(secret);
}, 180_000);
