import fc from "fast-check";
import { expect, it } from "vitest";
import { alertOf } from "../../../lib/core/alert.ts";
import { CHAT, PLAIN } from "../../../lib/questions/alerts/markup.ts";
import { messagesOf } from "../../../lib/service/alerts/messages.ts";

const LAYOUT = { markup: CHAT, maxCharacters: 2000, mostInFull: 3 };
const alert = (notice: object, id = "1") =>
  alertOf(
    { subject: "task_1", title: "Task failed", summary: "3 of 9 jobs failed", ...notice },
    { id, kind: "task-failed", host: "lx", at: 0 },
  );

it("writes one alert so that Slack and Mattermost read it alike", () => {
  const notice = {
    quotes: ["No space left"],
    details: ["Exit code -1: try --maxmemory at T2_US_MIT."],
    command: "crab resubmit -d /home/a@b/crab_1",
    links: [{ label: "Dashboard", url: "https://example.org/?a=1&b=%3A" }],
  };
  expect(messagesOf([alert(notice)], LAYOUT)[0].text.split("\n")).toEqual([
    "Task failed on `lx`: `task_1`",
    "3 of 9 jobs failed",
    "`No space left`",
    "Exit code -1: try `--maxmemory` at `T2_US_MIT`.",
    "`crab resubmit -d /home/a@b/crab_1`",
    "<https://example.org/?a=1&b=%3A|Dashboard>",
  ]);
});

it("lets no text ping, link or mark up, and keeps every message within its limit", () => {
  const marks = ["@channel", "@here", "@bob", "<!all>", "<@U1>", "<https://x.org|y>", "[a](b)", "`", "```", "\n", "# "];
  const piece = fc.constantFrom(...marks, "*", "_", "~", ":tada:", "www.x.org", " ", "a", "\u202e", "y".repeat(400));
  const text = fc.array(piece, { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""));
  const notice = fc.record({
    subject: text,
    summary: text,
    cause: text,
    command: text,
    quotes: fc.array(text),
    details: fc.array(text),
  });
  const isInert = (notices) => {
    const messages = messagesOf(
      notices.map((each, id) => alert(each, String(id))),
      LAYOUT,
    );
    expect(messages.flatMap(({ alerts }) => alerts)).toHaveLength(notices.length);
    for (const { text, subject } of messages) {
      expect(text.length).toBeLessThanOrEqual(2000);
      expect(text).not.toMatch(/[<>\u202e]|@(channel|here)\b|(?<!\w)@\w/);
      expect(text.replace(/`[^`\n]+`/g, "")).not.toMatch(/[`*_~#@[\]]|:tada:|www\./);
      expect(subject).toMatch(/^[ -~]{1,99}$/);
    }
  };
  fc.assert(fc.property(fc.array(notice, { minLength: 1, maxLength: 6 }), isInert), { seed: 1, numRuns: 200 });
});

it("keeps a link's address from closing the link", () => {
  expect(CHAT.link("Page", "https://x.org/a|b><!here>(")).toBe("<https://x.org/a%7cb%3e%3c%21here%3e%28|Page>");
});

it("drops a command that does not fit, and never cuts it", () => {
  const [{ text }] = messagesOf([alert({ command: `rm ${"a".repeat(3000)}` })], LAYOUT);
  expect(text).toBe("Task failed on `lx`: `task_1`\n3 of 9 jobs failed");
});

it("groups a digest by cause", () => {
  const alerts = ["a", "b", "c", "d"].map((subject, index) => alert({ subject, cause: index % 2 ? "memory" : "time" }));
  expect(messagesOf(alerts, { ...LAYOUT, markup: PLAIN })).toMatchObject([
    {
      subject: "[jobtrail] 4 alerts: 4 task-failed",
      text: expect.stringContaining("Task failed on lx, memory:\n• b 3 of 9 jobs failed\n• d 3 of 9 jobs failed\n\n"),
    },
  ]);
});
