import { describe, expect, it } from "vitest";
import { USAGE } from "../../lib/core/usage-aggregates.ts";
import { findInputs } from "../../lib/offline/inputs.ts";
import { readInputs } from "../../lib/offline/read.ts";
import { CHAT } from "../../lib/questions/alerts/markup.ts";
import { digestOf } from "../../lib/questions/digest/digest.ts";
import { asHtml, asMarkdown } from "../../lib/questions/digest/formats.ts";
import { outlineOf } from "../../lib/questions/digest/outline.ts";
import { usage } from "../../lib/questions/usage/usage.ts";
import { digestMessage } from "../../lib/service/alerts/messages.ts";
import { UTC } from "../../lib/util/zone.ts";
import { crabLog, SUBMITTED } from "../support/crab.ts";
import { DAY, finishedAt, production, productionLogs } from "../support/crab-production.ts";
import { read } from "../support/read.ts";

const NOW = Date.UTC(2025, 5, 10, 7) / 1000;

describe("the digest of a production of 200 tasks", async () => {
  const { tasks, badSite } = production(1, NOW);
  const { dataset, host } = await read(productionLogs(tasks, [NOW - 2 * DAY, NOW - DAY, NOW]));
  const ask = (params = {}, now = NOW) => digestOf({ dataset, hosts: [host], now }, params);
  const digest = await ask({ to: NOW });
  const finishedBy = (at) => tasks.reduce((sum, task) => sum + finishedAt(task, at), 0);

  it("counts the jobs of this period and of the one before", () => {
    expect(digest.progress).toMatchObject([
      {
        total: 200,
        jobsFinished: finishedBy(NOW),
        period: { finished: finishedBy(NOW) - finishedBy(NOW - DAY) },
        before: { finished: finishedBy(NOW - DAY) - finishedBy(NOW - 2 * DAY) },
      },
    ]);
    expect(digest).toMatchObject({ brokenCount: 65, caveats: [] });
  });

  it("names the tasks that finished in the period, and no others", () => {
    const news = tasks.filter((task) => task.cause === "finished" && finishedAt(task, NOW - DAY) < task.jobs.length);
    expect(digest.finished.map(({ name }) => name).sort()).toEqual(news.map(({ task }) => task).sort());
  });

  it("gives an owner their own commands", async () => {
    const { broken } = await ask({ owner: "bob" });
    expect(new Set(broken.map(({ owner }) => owner))).toEqual(new Set(["bob"]));
    expect(broken.filter(({ command }) => command?.endsWith(`--siteblacklist=${badSite}`))).toHaveLength(
      tasks.filter(({ owner, cause }) => owner === "bob" && cause === "site").length,
    );
  });

  it("does not pass old reports off as a quiet day", async () => {
    expect((await ask({}, NOW + 3 * DAY)).caveats).toMatchObject([{ kind: "old-logs" }]);
  });

  it.each([2000, 4000])("fits one chat message of %i characters, and says what it leaves out", (maxCharacters) => {
    const { text } = digestMessage({ owner: null, summary: "" }, digest, UTC, { markup: CHAT, maxCharacters });
    expect(text.length).toBeLessThanOrEqual(maxCharacters);
    expect(text).toMatch(/of 200 tasks.*and \d+ more.*gives it in full/s);
  });

  it("keeps a log's text as text", () => {
    const text = "<img src=x> ``` [a](http://b) @channel\n# c";
    const trouble = { ...digest.broken[0], name: text, summary: text, command: text };
    const blocks = outlineOf({ ...digest, broken: [trouble], brokenCount: 1 }, UTC);
    expect(asHtml(blocks)).not.toContain("<img");
    const inert = text.replace("\n", " ");
    expect(asMarkdown(blocks)).toContain(`- \`\`\`\` ${inert} \`\`\`\` `);
    expect(asMarkdown(blocks)).toContain("\\<img src=x\\> \\`\\`\\` \\[a\\](http\\://b) \\@channel \\# c\n");
    expect(asMarkdown(blocks)).toContain(`\n\`\`\`\`sh\n${inert}\n\`\`\`\`\n`);
  });
});

it("offers no command to paste for a task whose configuration must change first", async () => {
  const { dataset, host } = await read({ "crab.log": crabLog([{ server: "SUBMITREFUSED", scheduler: null }]) });
  const { broken } = await digestOf({ dataset, hosts: [host], now: SUBMITTED + DAY }, {});
  expect(broken).toMatchObject([{ advice: expect.stringContaining("submit a new task"), command: null }]);
});

it("agrees with usage on every system's examples", async () => {
  const { dataset, host } = await readInputs(await findInputs(["examples"], {}), { zone: UTC });
  const now = Math.floor(Date.now() / 1000);
  const days = await dataset.totals(USAGE, { hosts: [host], by: ["system"], step: "day" });
  for (const [system, start] of new Map(days.map((row) => [row.system, row.start]))) {
    const digest = await digestOf({ dataset, hosts: [host], now }, { from: start, to: start + DAY });
    const { period, before } = digest.usage.find((row) => row.system === system);
    for (const [used, from] of [
      [period, start],
      [before, start - DAY],
    ]) {
      const { total } = await usage(dataset, [host], now, { system, from, to: from + DAY });
      expect([used.jobs, used.coreHours]).toEqual([total.jobs, total.coreHours]);
    }
  }
  expect(days.length).toBeGreaterThan(2);
});
