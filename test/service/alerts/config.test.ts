import { join } from "node:path";
import { expect, it } from "vitest";
import { alertConfig } from "../../../lib/questions/alerts/config.ts";
import { readAlertConfig } from "../../../lib/service/alerts/config-file.ts";
import { alertingOnOneMachine } from "../../../lib/service/alerts/on-one-machine.ts";
import { packConfig, unpackConfig } from "../../../lib/service/alerts/variables.ts";
import { movedExamples } from "../../../scripts/examples.ts";
import { folderWith, jobtrail, jobtrailJson } from "../../support/cli.ts";

const fileWith = (content: string | Buffer) => join(folderWith({ "alerts.json": content }), "alerts.json");
const chat = (settings: object) => JSON.stringify({ channels: { chat: { type: "webhook", ...settings } } });

function refusal(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return error.message;
  }
}

it.each([
  ['{"rules": {"task-stalled": {"hours": 0}}}', /rules\.task-stalled\.hours/],
  ['{"rules": {"task-staled": {}}}', /task-staled/],
  ['{"channels": {"topic": {"type": "webhook"}}}', /taken by the SNS topic/],
  ['{"channels": {"My Chat": {"type": "webhook"}}}', /lower-case/],
  ['{"channels": {"mail": {"type": "email", "addresses": ["alice"]}}}', /channels\.mail\.addresses\.0/],
  [chat({ kinds: ["failed"] }), /channels\.chat\.kinds\.0.*task-failed/],
  [chat({ url: "https://chat.example.org/hooks/SECRET" }), /is a secret/],
  ['{\n"url": https://chat.example.org/hooks/SECRET}', /not valid JSON/],
  ['{\n"rules": {},\n}', /not valid JSON at line 3/],
])("refuses %s, naming the file and the cause but no address", (content, cause) => {
  const message = refusal(() => readAlertConfig(fileWith(content)));
  expect(message).toMatch(cause);
  expect(message).toContain("alerts.json");
  expect(message).not.toContain("SECRET");
});

it.each(["utf8", "utf16le"])("reads a file saved as %s with a byte-order mark", (encoding) => {
  const config = readAlertConfig(fileWith(Buffer.from(`\ufeff${chat({ hosts: ["lx"] })}\r\n`, encoding)));
  expect(config.channels.chat).toEqual({ type: "webhook", hosts: ["lx"], maxCharacters: 4000 });
  expect(unpackConfig(packConfig(config))).toEqual(config);
});

it("names the variable that a webhook lacks, and never repeats a wrong address", () => {
  const config = alertConfig({ channels: { "our-chat": { type: "webhook" } } });
  expect(() => alertingOnOneMachine(config, {})).toThrow("Set JOBTRAIL_WEBHOOK_OUR_CHAT");
  expect(refusal(() => alertingOnOneMachine(undefined, {}, "chat.example.org/SECRET"))).toBe(
    "--webhook must be an http or https address, with no password",
  );
});

it("can be tried on files, with no service", async () => {
  const args = ["alerts", join(folderWith(movedExamples()), "crab"), "--kind", "task-failed"];
  expect((await jobtrailJson(args)).alerts.map(({ summary }) => summary)).toEqual(["17 of 240 jobs failed", "refused"]);
  const off = fileWith('{"rules": {"task-failed": {"enabled": false}}}');
  expect(await jobtrailJson([...args, "--alerts", off])).toEqual({ alerts: [] });
  expect(await jobtrail([...args, "--alerts", "missing.json"])).toMatchObject({ code: 2, stdout: "" });
});

it("previews a failed workflow without the wait for more files", async () => {
  const config = fileWith('{"rules": {"workflow-failed": {"enabled": true, "waitSeconds": 120}}}');
  const { alerts } = await jobtrailJson(["alerts", join(folderWith(movedExamples()), "pegasus"), "--alerts", config]);
  expect(alerts).toMatchObject([{ kind: "workflow-failed", subject: "sweep-8900" }]);
});
