import { join } from "node:path";
import { App, Stack } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Topic } from "aws-cdk-lib/aws-sns";
import { expect, it } from "vitest";
import { createAlerts } from "../../infra/alerts.ts";
import { ALERT_VARIABLES, unpackConfig } from "../../lib/service/alerts/variables.ts";
import { folderWith } from "../support/cli.ts";

it("subscribes each address to its channels, and lets the function read only its own webhooks", () => {
  const channels = {
    alice: { type: "email", addresses: ["a@example.org"], owners: ["alice"] },
    group: { type: "email", addresses: ["a@example.org", "b@example.org"] },
    chat: { type: "webhook" },
  };
  const file = join(folderWith({ "alerts.json": JSON.stringify({ channels }) }), "alerts.json");
  const stack = new Stack(new App(), "Lab");
  const { environment, permissions } = createAlerts(stack, new Topic(stack, "Topic"), file);

  const subscriptions = Object.values(Template.fromStack(stack).findResources("AWS::SNS::Subscription"));
  expect(subscriptions.map(({ Properties }) => [Properties.Endpoint, Properties.FilterPolicy.channel])).toEqual([
    ["a@example.org", ["alice", "group"]],
    ["b@example.org", ["group"]],
  ]);
  expect(unpackConfig(environment[ALERT_VARIABLES.config]).channels).toMatchObject(channels);
  expect(environment[ALERT_VARIABLES.webhookParameters]).toBe("/jobtrail/Lab/webhooks/");
  expect(permissions[1]).toEqual({
    actions: ["ssm:GetParameter"],
    resources: [expect.stringMatching(/:parameter\/jobtrail\/Lab\/webhooks\/chat$/)],
  });
});
