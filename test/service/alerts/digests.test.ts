import { expect, it } from "vitest";
import { lastDue } from "../../../lib/service/alerts/digests.ts";
import { smtpSender } from "../../../lib/service/alerts/smtp.ts";
import { crabLog, FAILED, HOUR, RUNNING, SUBMITTED } from "../../support/crab.ts";
import { startAlerting } from "../../support/crab-alerts.ts";
import { startMailServer } from "../../support/mail-receiver.ts";

const DONE = { scheduler: "COMPLETED", jobs: { finished: 10 } };
const task = (name: string, reports) =>
  crabLog(reports.map((report) => ({ ...report, task: `250601_080000:${name}` })));

it.each([
  ["07:00", "2025-03-30T04:59Z", "2025-03-29T06:00Z"],
  ["07:00", "2025-03-30T05:00Z", "2025-03-30T05:00Z"],
  ["02:30", "2025-03-30T09:00Z", "2025-03-30T01:30Z"],
  ["02:30", "2025-10-26T01:45Z", "2025-10-26T00:30Z"],
])("keeps %s in Zurich across a change of the clocks, at %s", (at, now, due) => {
  expect(lastDue({ at, timezone: "Europe/Zurich" }, Date.parse(now) / 1000)).toBe(Date.parse(due) / 1000);
});

it("mails each owner their own digest once a day, and none with nothing to say", async () => {
  const server = await startMailServer();
  const to = (owner) => ({ type: "email", addresses: [`${owner}@example.org`], owners: [owner], kinds: ["digest"] });
  const config = { digest: { at: "09:00" }, channels: { alice: to("alice"), carol: to("carol") } };
  const service = await startAlerting(config, server.env(), SUBMITTED + 20 * HOUR);
  await service.put("a/crab.log", task("alice_crab_a", [RUNNING, FAILED]));
  await service.put("b/crab.log", task("bob_crab_b", [RUNNING, FAILED]));
  expect(server.mails).toEqual([]);
  for (const hours of [6, 1, 1, 1]) await service.pass(hours * HOUR);
  expect(server.mails.map((mail) => mail.to)).toEqual([["alice@example.org"]]);
  expect(server.mails[0].body).toMatch(/alice_crab_a.*crab resubmit.*text\/html/s);
  expect(server.mails[0].body).not.toContain("bob");
  for (const hours of [72, 1, 1]) await service.pass(hours * HOUR);
  expect(server.mails).toHaveLength(2);
});

it("tells once that all of an owner's tasks have finished", async () => {
  const service = await startAlerting();
  await service.put("a/crab.log", task("alice_crab_a", [RUNNING]));
  await service.put("b/crab.log", task("alice_crab_b", [RUNNING]), "other");
  await service.put("c/crab.log", task("bob_crab_c", [DONE]));
  await service.put("a/crab.log", task("alice_crab_a", [RUNNING, DONE]));
  expect(await service.alerts("kind=tasks-finished")).toEqual([]);
  await service.put("b/crab.log", task("alice_crab_b", [RUNNING, RUNNING, DONE]), "other");
  await service.pass(HOUR);
  expect(await service.alerts("kind=tasks-finished")).toMatchObject([
    { owner: "alice", summary: "2 tasks with 20 jobs" },
  ]);
});

it("lets no subject add a header, and no error show the password", async () => {
  const server = await startMailServer();
  const mail = { id: "1", to: ["a@example.org"], subject: "x\r\nBcc: b@example.org", text: "y" };
  await smtpSender(server.env())(mail);
  expect(server.mails).toMatchObject([{ to: ["a@example.org"], head: expect.not.stringMatching(/^Bcc/m) }]);
  await expect(smtpSender(server.env("mistyped"))(mail)).rejects.toThrow(
    /^the mail server refused the user or password \(EAUTH 535\)$/,
  );
  expect(() => smtpSender({ JOBTRAIL_SMTP_URL: "smtp://a:hunter/2@b" })).toThrow(/^(?!.*hunter).*must be like/);
});

it.each([{ secure: false }, { secure: true }])(
  "sends over TLS to this machine's mail server, whose certificate is its own (%j)",
  async (options) => {
    const server = await startMailServer({ disabledCommands: [], allowInsecureAuth: false, ...options });
    await smtpSender(server.env())({ id: "1", to: ["a@example.org"], subject: "x", text: "y" });
    expect(server.mails).toMatchObject([{ to: ["a@example.org"] }]);
  },
);
